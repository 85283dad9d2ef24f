// An EPUB is XHTML already, so its chapters go to the renderer as they are, with their formulas, code and footnotes.

import { escapeText } from 'entities/escape';
import { DomUtils, parseDocument } from 'htmlparser2';
import type { Converted } from '../../corpus/records/content.ts';
import type { Tally } from '../../corpus/records/coverage.ts';
import { tally } from '../check/file.ts';
import { LOWERED, RAISED } from '../html/looks.ts';
import { type Styled, StyleSheet } from '../html/style-sheet.ts';
import { type Element, elementsIn, parseXml, textIn } from '../xml.ts';
import { heldInChapter } from './held.ts';
import { type Package, Refusal, resolvePart } from './package.ts';
import { dublinCore } from './properties.ts';

const SELF_CLOSED = /<(?!(?:br|hr|img|meta|link|col|input|wbr)[\s/])([\w:-]+)(\s[^<>]*)?\/>/g;

/** Writes as elements what the book's and the chapter's styles raise, lower or strike. */
function applyStyles(root: ReturnType<typeof parseDocument>, book: StyleSheet): void {
  const own = new StyleSheet(elementsIn(root, 'style').map((style) => DomUtils.textContent(style)));
  const styled = new Map<unknown, Styled>();
  // Parents come before their children.
  for (const element of DomUtils.findAll(() => true, root.children)) {
    const node = { name: element.name, attributes: { ...element.attribs }, parent: styled.get(element.parent) ?? null };
    styled.set(element, node);
    const looks = element.name === 'span' ? own.looksOf(node) || book.looksOf(node) : 0;
    if (looks !== 0) element.name = looks & RAISED ? 'sup' : looks & LOWERED ? 'sub' : 's';
  }
}

/** A chapter's body. Each id gets the chapter's number, and only the links to notes and to the web stay links. */
function chapterHtml(
  xhtml: string,
  path: string,
  numbers: ReadonlyMap<string, number>,
  styles: StyleSheet,
  held: Tally,
): string {
  const html = xhtml
    .replace(/<!\[CDATA\[(.*?)\]\]>/gs, (_, text) => escapeText(text))
    .replace(SELF_CLOSED, '<$1$2></$1>')
    .replace(/(<\/?)(?:m|mml|math):/g, '$1');
  const root = parseDocument(html);
  const isPageNumber = ({ attribs }: Element): boolean => /pagebreak/.test(`${attribs['epub:type']} ${attribs.role}`);
  for (const number of elementsIn(root, 'span').filter(isPageNumber)) DomUtils.removeElement(number);
  applyStyles(root, styles);
  for (const { attribs, name, parent, children } of DomUtils.findAll(() => true, root.children)) {
    if (attribs.id) attribs.id = `${numbers.get(path)}-${attribs.id}`;
    if (name === 'img' && !/^https?:/.test(attribs.src)) attribs.src = '';
    if (name !== 'a' || attribs.href === undefined || /^(?:https?|mailto):/.test(attribs.href)) continue;
    const [target, id] = attribs.href.split('#');
    const kind = `${attribs['epub:type']} ${attribs.role} ${attribs.class}`;
    const isRaised = [parent, ...children].some((node) => node && 'name' in node && node.name === 'sup');
    const isShort = DomUtils.textContent(children).trim().length < 8;
    const isMark = kind.includes('noteref') || (isShort && (isRaised || /footnote|fnanchor/.test(kind)));
    if (isMark) attribs.role = 'doc-noteref';
    else if (/backlink/.test(kind)) attribs.role = 'doc-backlink';
    if (id && attribs.role) attribs.href = `#${numbers.get(target ? resolvePart(path, target) : path)}-${id}`;
    else delete attribs.href;
  }
  const [body] = elementsIn(root, 'body');
  const inner = DomUtils.getInnerHTML(body ?? root, { encodeEntities: 'utf8' });
  tally(heldInChapter(inner), held);
  return `<div>${inner}</div>`;
}

export function readEpub(file: Package): Converted {
  const path = elementsIn(parseXml(file.required('META-INF/container.xml')), 'rootfile')[0]?.attribs['full-path'] ?? '';
  const source = file.required(path);
  const opf = parseXml(source);
  const items = new Map(elementsIn(opf, 'item').map(({ attribs }) => [attribs.id, attribs]));
  const chapters = elementsIn(opf, 'itemref').flatMap(({ attribs }) => {
    const item = items.get(attribs.idref);
    return item?.['media-type']?.includes('html') && !/\bnav\b/.test(item.properties ?? '')
      ? resolvePart(path, item.href)
      : [];
  });
  const numbers = new Map(chapters.map((chapter, at) => [chapter, at]));
  // Fonts are often encrypted in a book whose text is not.
  const locked = elementsIn(parseXml(file.text('META-INF/encryption.xml')), 'CipherReference');
  if (locked.some(({ attribs }) => numbers.has(resolvePart('', attribs.URI ?? ''))))
    throw new Refusal('unreadable', 'encrypted file: the book has DRM');

  const styles = new StyleSheet(
    [...file.parts.keys()].flatMap((part) => (part.endsWith('.css') ? file.text(part) : [])),
  );
  const reservations = elementsIn(opf, 'meta').filter(
    ({ attribs }) => (attribs.property ?? attribs.name) === 'tdm:reservation',
  );
  const held: Tally = new Map();
  return {
    ...dublinCore(source),
    held,
    license: textIn(elementsIn(opf, 'rights')[0]).slice(0, 300),
    metas: reservations.map((meta) => ({ name: 'tdm-reservation', content: meta.attribs.content ?? textIn(meta) })),
    html: [...numbers.keys()]
      .map((chapter) => chapterHtml(file.required(chapter), chapter, numbers, styles, held))
      .join(''),
  };
}
