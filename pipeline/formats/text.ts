import { withoutColours } from '../corpus/parsing/text.ts';
import { decodeText } from '../corpus/records/raw-page.ts';
import type { Format } from './format.ts';
import { asciidoc } from './markup.ts';

/** How a manual page in AsciiDoc starts. Git long called its own `.txt`. */
const MANUAL_PAGE = /^[\w{}.-]+\(\d\w*\)\r?\n={3,}\s+NAME\r?\n-{4}/;

export const text: Format = {
  name: 'text',
  mediaTypes: ['text/plain'],
  extensions: ['.txt', '.text'],
  isText: true,
  read(bytes, context) {
    const source = decodeText(bytes, context.contentType);
    return MANUAL_PAGE.test(source) ? asciidoc.read(bytes, context) : { text: withoutColours(source) };
  },
};
