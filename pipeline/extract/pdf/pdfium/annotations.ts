// What was put on top of a page (ISO 32000-1, 12.5).

import { type Annotation, type Box, boxAround, middleOf, type Rule } from '../sheet.ts';
import { type Matrix, type Pdfium, placed } from './library.ts';

const TYPE = { link: 2, freeText: 3, line: 4, strikeOut: 12, stamp: 13, ink: 15, widget: 20 };
/** Notes, lines, shapes, marked text, stamps, carets and ink: their contents are a comment. */
const hasComment = (type: number): boolean => type === 1 || (type >= TYPE.line && type <= TYPE.ink);
/** The flags Hidden and NoView. */
const UNSEEN = 2 | 32;
const URI_ACTION = 3;
/** In points. A line that is drawn by hand wavers. */
const MAX_WAVER = 5;

export interface Annotations {
  annotations: Annotation[];
  /** Level lines, which may strike text out. */
  lines: Rule[];
  /** Ink, stamps and typed text, which may tick a box. */
  scribbles: Box[];
  /** The boxes of form fields. */
  fields: Box[];
  /** Those of them that are in a state other than `Off`. */
  ticked: Box[];
  hasFields: boolean;
}

/** One box for each line of text that it covers. */
function quadsOf(pdfium: Pdfium, annotation: number, view: Matrix): Box[] {
  const { c, out } = pdfium;
  return Array.from({ length: c.FPDFAnnot_CountAttachmentPoints(annotation) }, (_, at) => {
    c.FPDFAnnot_GetAttachmentPoints(annotation, at, out);
    const diagonal = (n: number): Box =>
      placed(view, pdfium.float(n), pdfium.float(n + 1), pdfium.float(n + 2), pdfium.float(n + 3));
    return boxAround([diagonal(0), diagonal(4)]);
  });
}

/** The start of a web address. Few endings of files have two letters, as those of countries do. */
const HOST =
  /^(?:www\d?\.|(?:[a-z\d-]+\.)+(?:com|org|net|edu|gov|mil|int|info|biz|dev|(?!md|ps|gz|xz|js|ts|py|rb|sh|db)[a-z]{2})(?::\d+)?(?:[/?#]|$))/i;

/** Authors leave it out. What is neither a host nor an e-mail address is a path from the file. */
function withScheme(address: string): string {
  if (HOST.test(address)) return `http://${address}`;
  const [, domain] = /^[\w.+-]+@([^/]+)$/.exec(address) ?? [];
  return domain && HOST.test(domain) ? `mailto:${address}` : address;
}

const entryOf = (pdfium: Pdfium, annotation: number, name: string): string =>
  pdfium.text((buffer, bytes) => pdfium.c.FPDFAnnot_GetStringValue(annotation, pdfium.name(name), buffer, bytes));

/** Empty for a link within the file. */
function addressOf(pdfium: Pdfium, document: number, annotation: number): string {
  const { c } = pdfium;
  const action = c.FPDFLink_GetAction(c.FPDFAnnot_GetLink(annotation));
  if (!action || c.FPDFAction_GetType(action) !== URI_ACTION) return '';
  const address = pdfium.text((buffer, bytes) => c.FPDFAction_GetURIPath(document, action, buffer, bytes), 'utf8');
  return withScheme(address.trim());
}

/** After its author's name, as in office files. */
function commentOf(pdfium: Pdfium, annotation: number): string {
  const entry = (name: string): string => entryOf(pdfium, annotation, name).replace(/\s+/g, ' ').trim();
  const text = entry('Contents');
  const author = text && entry('T');
  return author ? `${author}: ${text}` : text;
}

export function annotationsOn(pdfium: Pdfium, document: number, page: number, view: Matrix): Annotations {
  const { c, out } = pdfium;
  const found: Annotations = { annotations: [], lines: [], scribbles: [], fields: [], ticked: [], hasFields: false };
  const outBox = (): Box => placed(view, pdfium.float(0), pdfium.float(1), pdfium.float(2), pdfium.float(3));
  const add = (annotation: number): void => {
    const type = c.FPDFAnnot_GetSubtype(annotation);
    const address = type === TYPE.link ? addressOf(pdfium, document, annotation) : '';
    if ((type === TYPE.link && address === '') || c.FPDFAnnot_GetFlags(annotation) & UNSEEN) return;
    if (!c.FPDFAnnot_GetRect(annotation, out)) return;
    const box = outBox();
    if (address || type === TYPE.strikeOut) {
      const quads = quadsOf(pdfium, annotation, view);
      for (const quad of quads.length > 0 ? quads : [box])
        found.annotations.push(address ? { ...quad, kind: 'link', value: address } : { ...quad, kind: 'strike' });
    }
    if (type === TYPE.line || type === TYPE.ink) {
      const line = type === TYPE.line && c.FPDFAnnot_GetLine(annotation, out, out + 8) ? outBox() : box;
      if (line.bottom - line.top < MAX_WAVER) found.lines.push({ at: middleOf(line), from: line.left, to: line.right });
    }
    if (type === TYPE.widget) {
      found.fields.push(box);
      const state = entryOf(pdfium, annotation, 'AS') || entryOf(pdfium, annotation, 'V');
      if (!/^(?:off|no|false|0|)$/i.test(state)) found.ticked.push(box);
    }
    if ([TYPE.freeText, TYPE.line, TYPE.stamp, TYPE.ink].includes(type)) found.scribbles.push(box);
    found.hasFields ||= type === TYPE.widget || type === TYPE.freeText;
    const comment = hasComment(type) ? commentOf(pdfium, annotation) : '';
    if (comment) found.annotations.push({ ...box, kind: 'note', value: comment });
  };
  for (let at = 0, count = c.FPDFPage_GetAnnotCount(page); at < count; at++) {
    const annotation = c.FPDFPage_GetAnnot(page, at);
    if (annotation) add(annotation);
    c.FPDFPage_CloseAnnot(annotation);
  }
  return found;
}
