import { decodeText } from '../corpus/records/raw-page.ts';
import type { Format } from './format.ts';

export const markdown: Format = {
  name: 'markdown',
  mediaTypes: ['text/markdown', 'text/x-markdown'],
  extensions: ['.md', '.markdown'],
  isText: true,
  read: (bytes, { contentType }) => ({ markdown: decodeText(bytes, contentType) }),
};
