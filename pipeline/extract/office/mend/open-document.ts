// Writes what anydoc would lose or get wrong into the XML of an OpenDocument file.

import { decodeXML } from 'entities/decode';
import { escapeText } from 'entities/escape';
import { parseDocument } from 'htmlparser2';
import { formulaIn } from '../../html/math.ts';
import { parseHtml } from '../../html/parse.ts';
import { inSymbolFont, isSymbolFont } from '../../symbols.ts';
import { attributeOf, childrenOf, elementsIn, parseXml, textIn } from '../../xml.ts';
import { checkbox, marked, SLIDE_START } from '../marks.ts';
import type { Package } from '../package.ts';
import { withSlidesArranged } from '../slides/odp.ts';
import { lineageOf } from './styles.ts';

const frameOf = (attributes: string, content: string): string =>
  `<draw:frame${attributes}><draw:text-box>${content}</draw:text-box></draw:frame>`;
const SLIDE_TITLE = frameOf(' presentation:class="title"', `<text:p>${SLIDE_START}</text:p>`);

/** A list may go on at an inner level, as with clause 1.2 after a paragraph. anydoc would count that as 2.1. */
function withStartValues(xml: string): string {
  const byStyle = new Map<string, number[]>();
  let [counts, depth, isResumed] = [[0], 0, false];
  return xml.replace(
    /<(\/?)text:list(-item)?( [^>]*)?(?<!\/)>(?=(<text:list[ >])?)/g,
    (tag, end, item, attributes = '', wraps) => {
      if (!item) depth += end ? -1 : 1;
      if (!item && !end && depth === 1) {
        const style = /style-name="([^"]*)"/.exec(attributes)?.[1] ?? '';
        isResumed = /continue-(?:numbering="true|list)/.test(attributes) && byStyle.has(style);
        counts = (isResumed && byStyle.get(style)) || [];
        byStyle.set(style, counts);
      }
      if (!item || end || depth < 1) return tag;
      const stated = /start-value="(\d+)"/.exec(attributes)?.[1];
      const isFirst = isResumed;
      isResumed &&= wraps !== undefined;
      if (!isResumed) counts.splice(depth - 1, counts.length, Number(stated ?? (counts[depth - 1] ?? 0) + 1));
      return isFirst && !stated ? `<text:list-item text:start-value="${counts[depth - 1] ?? 1}"${attributes}>` : tag;
    },
  );
}

/** The shapes that may have text in them. */
const SHAPE =
  /<draw:(custom-shape|rect|ellipse|circle|polygon|path|line|connector|caption|regular-polygon|polyline|measure)( [^>]*)?(?<!\/)>((?:(?!<draw:\1[ >]).)*?)<\/draw:\1>/gs;

/** Writes each checkbox as its sign and its label. On a sheet it is a paragraph, and on a slide a frame. */
function withCheckboxes(xml: string): string {
  const boxes = new Map(
    Array.from(xml.matchAll(/<form:(?:checkbox|radio) [^<>]*>/g), ([tag]) => {
      const value = (name: string): string | undefined => new RegExp(` (?:form|xml):${name}="([^"]*)"`).exec(tag)?.[1];
      const state = value('current-state') ?? value('current-selected');
      return [value('id'), `${checkbox(state === 'checked' || state === 'true')} ${value('label') ?? ''}`.trim()];
    }),
  );
  const body = /<office:body>\s*<office:(\w+)/.exec(xml)?.[1];
  return xml
    .replace(/<draw:control( [^<>]*?)(\/?)>/g, (tag, attributes) => {
      const box = boxes.get(/draw:control="([^"]*)"/.exec(attributes)?.[1] ?? '');
      if (!box) return tag;
      if (body === 'spreadsheet') return `<text:p>${box}</text:p>${tag}`;
      const isInLine = body === 'text' && !attributes.includes('anchor-type="page"');
      return `${isInLine ? box : frameOf(attributes, `<text:p>${box}</text:p>`)}${tag}`;
    })
    .replace(
      /<field:fieldmark [^<>]*FORMCHECKBOX"[^<>]*>((?:\s*<field:param [^<>]*>)*)/g,
      (all, parameters) => checkbox(/"Checkbox_Checked" field:value="true"/.test(parameters)) + all,
    );
}

/** anydoc runs the text of a shape into the paragraph that it is anchored in, and knows only some kinds of shape. */
const asFrame = (shape: string, _name: string, attributes = '', inner = ''): string =>
  inner.includes('<text:') ? frameOf(attributes, inner) : shape;

/** What is anchored to a page of a text stands outside every paragraph, where anydoc does not look. */
function withShapesInParagraphs(xml: string): string {
  if (!xml.includes('anchor-type="page"')) return xml;
  const root = parseDocument(xml, { xmlMode: true, withStartIndices: true, withEndIndices: true });
  const [body] = elementsIn(root, 'body').flatMap(childrenOf);
  const parts: string[] = [];
  let done = 0;
  for (const { name, startIndex, endIndex } of body ? childrenOf(body) : []) {
    if (!name.startsWith('draw:')) continue;
    const [start, end] = [startIndex as number, (endIndex as number) + 1];
    parts.push(xml.slice(done, start), `<text:p>${xml.slice(start, end)}</text:p>`);
    done = end;
  }
  return parts.join('') + xml.slice(done);
}

export function mendBody(file: Package, isPresentation: boolean): void {
  const comment = (xml: string): string => {
    const [author, ...paragraphs] = ['creator', 'p'].flatMap((name) => elementsIn(parseXml(xml), name)).map(textIn);
    return escapeText(marked('comment', [author, paragraphs.join(' ')].filter(Boolean).join(': ')));
  };
  // A formula is a document of its own, in MathML.
  const math = (frame: string, folder: string): string => {
    const element = parseHtml(
      file
        .text(`${folder}/content.xml`)
        .replace(/(<\/?)math:/g, '$1')
        .slice(0, 100_000),
    ).elements.find(({ name }) => name === 'math');
    return element ? escapeText(marked('math', formulaIn(element)?.tex ?? '')) : frame;
  };
  file.rewrite('content.xml', (xml) =>
    (isPresentation ? withSlidesArranged : withShapesInParagraphs)(
      withStartValues(xml)
        .replace(/<\/?draw:a(?: [^<>]*)?>/g, '')
        .replace(SHAPE, asFrame),
    )
      .replace(/<draw:page [^>]*(?<!\/)>/g, (tag) => tag + SLIDE_TITLE)
      .replace(/<(office(?:ooo)?:annotation)[\s>].*?<\/\1>/gs, (annotation) =>
        isPresentation ? frameOf('', `<text:p>${comment(annotation)}</text:p>`) : comment(annotation),
      )
      .replace(
        /<draw:frame [^>]*anchor-type[^>]*>\s*<draw:object [^>]*href="(?:\.\/)?([^"]*)".*?<\/draw:frame>/gs,
        math,
      ),
  );
}

/** What a span's style says of its text. What it leaves open is as in the span around it. */
interface Look {
  position?: string;
  font?: string;
}

function looksIn(xml: string): Map<string | undefined, Look> {
  const declared = elementsIn(parseXml(xml), 'style').filter(
    ({ attribs }) => attributeOf(attribs, 'family') === 'text',
  );
  const styles = new Map(
    declared.map((style) => {
      const { attribs = {} } = elementsIn(style, 'text-properties')[0] ?? {};
      // A font that is declared twice gets a number.
      const look: Look = {
        position: attributeOf(attribs, 'text-position'),
        font: attributeOf(attribs, 'font-name')?.replace(/\d$/, ''),
      };
      return [attributeOf(style.attribs, 'name'), { look, parent: attributeOf(style.attribs, 'parent-style-name') }];
    }),
  );
  return new Map(
    [...styles.keys()].map((name) => [
      name,
      lineageOf(styles, name)
        .map(({ look }) => look)
        .reduce(over),
    ]),
  );
}

const over = (own: Look, outer: Look): Look => ({
  position: own.position ?? outer.position,
  font: own.font ?? outer.font,
});
const isUsual = ({ position = '0', font = '' }: Look): boolean => position.startsWith('0') && !isSymbolFont(font);

function shownAs({ position = '0', font = '' }: Look, stored: string): string {
  const shown = isSymbolFont(font) ? inSymbolFont(stored, font) : stored;
  return position.startsWith('0') ? shown : marked(/^(?:sub|-)/.test(position) ? 'lowered' : 'raised', shown);
}

/** A tag, and the text after it. */
const TAG = /(<(\/?)([\w:-]+)(?:[ \t\r\n/](?:[^<>"]|"[^<"]*")*)?>)([^<]*)/g;

function withLooks(xml: string, looks: ReadonlyMap<string | undefined, Look>): string {
  if ([...looks.values()].every(isUsual)) return xml;
  // Of each open element. A note or a box within a span starts afresh.
  const open: Look[] = [];
  return xml.replace(TAG, (all, tag: string, isEnd, name, text) => {
    if (isEnd) open.pop();
    else if (!tag.endsWith('/>')) {
      const own = name === 'text:span' ? looks.get(/text:style-name="([^"]*)"/.exec(tag)?.[1]) : undefined;
      open.push(name === 'text:span' || name === 'text:a' ? over(own ?? {}, open.at(-1) ?? {}) : {});
    }
    const look = open.at(-1) ?? {};
    return text === '' || isUsual(look) ? all : tag + escapeText(shownAs(look, decodeXML(text)));
  });
}

/** Marks raised and lowered text, and writes checkboxes, and the letters of symbol fonts as their signs. */
export function mendSpans(file: Package): void {
  const looks = looksIn(file.text('styles.xml') + file.text('content.xml').split('<office:body', 1)[0]);
  file.rewrite('content.xml', (xml) =>
    // A relative link starts inside the file, as if that were a folder.
    withLooks(withCheckboxes(xml), looks).replace(/(<text:a [^<>]*xlink:href=")\.\.\//g, '$1'),
  );
}
