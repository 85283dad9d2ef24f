import { decodeText } from '../corpus/records/raw-page.ts';
import type { Format } from './format.ts';

export const text: Format = {
  name: 'text',
  mediaTypes: ['text/plain'],
  extensions: ['.txt', '.text'],
  isText: true,
  read: (bytes, { contentType }) => ({ text: decodeText(bytes, contentType) }),
};
