// The text that an office file holds, found without anydoc, for the check in `check/file.ts`.

import { type Attributes, attributeOf, scanXml } from '../xml.ts';

/** The text in some XML. A paragraph ends a word. */
function textOf(
  xml: string,
  holdsText: (name: string) => boolean,
  isLeftOut: (name: string, attributes: Attributes) => boolean,
): string {
  const parts: string[] = [];
  const open: string[] = [];
  let leftOutFrom = Number.POSITIVE_INFINITY;
  scanXml(xml, {
    open(name, attributes) {
      open.push(name);
      if (open.length < leftOutFrom && isLeftOut(name, attributes)) leftOutFrom = open.length;
      if (/^(?:p|h|s|br|tab|line-break)$/.test(name)) parts.push(' ');
    },
    text(text) {
      if (open.length < leftOutFrom && holdsText(open[open.length - 1])) parts.push(text);
    },
    close() {
      if (open.length === leftOutFrom) leftOutFrom = Number.POSITIVE_INFINITY;
      open.pop();
    },
  });
  return parts.join('');
}

/** A slide's header, footer, date and number. */
const SLIDE_FURNITURE = /<p:ph [^>]*type="(?:hdr|ftr|dt|sldNum)"/;

/** Of a part of a docx or pptx file. A fallback repeats its choice, and a field of a slide is a date or a number. */
export function heldInOpenXml(xml: string): string {
  return textOf(
    xml
      .split(/(?<=<\/p:sp>)|(?=<p:sp[ >])/)
      .filter((shape) => !SLIDE_FURNITURE.test(shape))
      .join(''),
    (name) => name === 't',
    (name) => /^(?:Fallback|del|moveFrom|fld)$/.test(name),
  );
}

/** Of `content.xml`. Descriptions of pictures, the templates of an index and deleted text are not shown. */
export function heldInOpenDocument(xml: string): string {
  return textOf(
    xml.slice(xml.indexOf('<office:body')),
    () => true,
    (name, attributes) =>
      /^(?:tracked-changes|forms|title|desc|note-citation|number|ruby-text|binary-data|script|.*-(?:source|decls?))$/.test(
        name,
      ) ||
      (name === 'frame' && /^(?:header|footer|date-time|page-number)$/.test(attributeOf(attributes, 'class') ?? '')),
  );
}

/** Of a book's chapter. Formulas are written anew, notes are numbered anew, and the rest of these is not shown. */
export function heldInChapter(html: string): string {
  return textOf(
    html
      .replace(/<(?:br|hr|img|col|input|wbr)\b[^<>]*>/g, ' ')
      .replace(/&nbsp;|(?=<\/(?:div|h\d|li|t[dh]|d[dt])>)/g, ' '),
    () => true,
    (name, { role = '', hidden, style = '' }) =>
      /^(?:script|style|math|svg|rt|rp|audio|video|object)$/.test(name) ||
      /^doc-(?:noteref|backlink)$/.test(role) ||
      hidden !== undefined ||
      /display: ?none/.test(style),
  );
}
