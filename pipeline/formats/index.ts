import type { Format } from './format.ts';
import { html } from './html.ts';
import { markdown } from './markdown.ts';
import { OFFICE } from './office.ts';
import { openapi } from './openapi.ts';
import { pdf } from './pdf.ts';
import { text } from './text.ts';

/** The kinds of document that are read, from the web and from disk alike. */
export const FORMATS: readonly Format[] = [html, pdf, text, markdown, ...OFFICE, openapi];
