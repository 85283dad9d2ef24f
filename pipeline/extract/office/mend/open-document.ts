// Writes what anydoc would lose or get wrong into the XML of an OpenDocument file.

import { decodeXML } from 'entities/decode';
import { escapeText } from 'entities/escape';
import { formulaIn } from '../../html/math.ts';
import { parseHtml } from '../../html/parse.ts';
import { inSymbolFont, isSymbolFont } from '../../symbols.ts';
import { attributeOf, childrenOf, elementsIn, parseXml, textIn } from '../../xml.ts';
import { marked, SLIDE_START } from '../marks.ts';
import type { Package } from '../package.ts';

const SLIDE_TITLE = `<draw:frame presentation:class="title"><draw:text-box><text:p>${SLIDE_START}</text:p></draw:text-box></draw:frame>`;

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

export function mendBody(file: Package): void {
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
    withStartValues(xml)
      .replace(/<draw:page [^>]*(?<!\/)>/g, (tag) => tag + SLIDE_TITLE)
      .replace(/<office:annotation[\s>].*?<\/office:annotation>/gs, comment)
      .replace(
        /<draw:frame [^>]*anchor-type[^>]*>\s*<draw:object [^>]*href="(?:\.\/)?([^"]*)".*?<\/draw:frame>/gs,
        math,
      ),
  );
}

/** Marks raised and lowered text, and writes the letters of symbol fonts as their signs. */
export function mendSpans(file: Package): void {
  const changes = new Map<string | undefined, (text: string) => string>();
  const styles = file.text('styles.xml') + file.text('content.xml').split('<office:body', 1)[0];
  for (const style of elementsIn(parseXml(styles), 'style')) {
    const [position = '0', name = ''] = ['text-position', 'font-name'].map((key) =>
      childrenOf(style)
        .map(({ attribs }) => attributeOf(attribs, key))
        .find(Boolean),
    );
    // A font that is declared twice gets a number.
    const font = name.replace(/\d$/, '');
    if (position.startsWith('0') && !isSymbolFont(font)) continue;
    changes.set(attributeOf(style.attribs, 'name'), (stored) => {
      const shown = isSymbolFont(font) ? inSymbolFont(stored, font) : stored;
      return position.startsWith('0') ? shown : marked(/^(?:sub|-)/.test(position) ? 'lowered' : 'raised', shown);
    });
  }
  file.rewrite('content.xml', (xml) =>
    xml.replace(/(<text:span text:style-name="([^"]*)">)([^<]+)/g, (all, tag, style, text) => {
      const change = changes.get(style);
      return change ? tag + escapeText(change(decodeXML(text))) : all;
    }),
  );
}
