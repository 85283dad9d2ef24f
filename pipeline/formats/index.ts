import type { Format } from './format.ts';
import { html } from './html.ts';
import { eml, mhtml, msg } from './mail.ts';
import { markdown } from './markdown.ts';
import { asciidoc, mdx, notebook, rst } from './markup.ts';
import { OFFICE } from './office.ts';
import { openapi } from './openapi.ts';
import { pdf } from './pdf.ts';
import { text } from './text.ts';

/** The kinds of document that are read, from the web and from disk alike. `.rst.txt` must be tried before `.txt`. */
export const FORMATS: readonly Format[] = [
  html,
  pdf,
  rst,
  text,
  markdown,
  mdx,
  asciidoc,
  notebook,
  mhtml,
  eml,
  msg,
  ...OFFICE,
  openapi,
];
