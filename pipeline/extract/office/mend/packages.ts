// Writes what anydoc would lose into the XML of an archive, as text between marks.

import { escapeText } from 'entities/escape';
import { formulaIn } from '../../html/math.ts';
import { parseHtml } from '../../html/parse.ts';
import { attributeOf, childrenOf, elementsIn, parseXml, textIn } from '../../xml.ts';
import { commentsOn } from '../comments.ts';
import { type Mark, marked } from '../marks.ts';
import { ommlToTex } from '../omml.ts';
import type { Package } from '../package.ts';

const FORMULA = /<m:(oMathPara|oMath)[\s>].*?<\/m:\1>/gs;

function formula(omml: string, name: string): string {
  return escapeText(marked(name === 'oMath' ? 'math' : 'displayMath', ommlToTex(childrenOf(parseXml(omml))[0]).trim()));
}

const withMarkedText = (xml: string, mark: Mark): string =>
  xml.replace(/(<[wa]:t(?: [^>]*)?>)([^<]+)/g, (_, tag, text) => tag + marked(mark, text));

export function mendDocx(file: Package, main: string): void {
  const comments = new Map(commentsOn(file, main, main).map(({ key, text }) => [key, text]));
  const text = (escaped: string): string => `<w:t xml:space="preserve">${escaped}</w:t>`;
  for (const path of [main, file.find(main, 'footnotes'), file.find(main, 'endnotes')]) {
    file.rewrite(path, (xml) =>
      xml
        .replace(FORMULA, (omml, name) => `<w:r>${text(formula(omml, name))}</w:r>`)
        .replace(/<w:r[\s>](?:(?!<w:r[\s>]).)*?<\/w:r>/gs, (run) => {
          if (/<w:vanish\s*\/>/.test(run)) return run.replace(/(<w:t(?: [^>]*)?>)[^<]+/g, '$1');
          const [, position] = /<w:vertAlign w:val="(super|sub)script"/.exec(run) ?? [];
          return position ? withMarkedText(run, position === 'super' ? 'raised' : 'lowered') : run;
        })
        .replace(/<w:commentReference w:id="(\w+)"\s*\/>/g, (_, id) =>
          text(escapeText(marked('comment', comments.get(id) ?? ''))),
        ),
    );
  }
}

export function mendPptx(file: Package, main: string): void {
  const run = (escaped: string): string => `<a:r><a:t>${escaped}</a:t></a:r>`;
  for (const { path } of file.related(main).filter(({ type }) => type === 'slide')) {
    const comments = escapeText(
      commentsOn(file, path, main)
        .map(({ text }) => marked('comment', text))
        .join(''),
    );
    const box = comments && `<p:sp><p:txBody><a:p>${run(comments)}</a:p></p:txBody></p:sp>`;
    file.rewrite(path, (xml) =>
      xml
        // Beside a shape with a formula stands a picture of it, for programs that know no formulas.
        .replace(
          /<mc:AlternateContent[^>]*>\s*<mc:Choice[^>]*>(.*?)<\/mc:Choice>.*?<\/mc:AlternateContent>/gs,
          (both, shape) => (shape.includes('<a14:m') ? shape : both),
        )
        .replace(FORMULA, (omml, name) => run(formula(omml, name)))
        .replace(/<\/?a14:m(?: [^>]*)?>/g, '')
        .replace(/<a:r>\s*<a:rPr[^>]* baseline="(-?)[1-9].*?<\/a:r>/gs, (own, minus) =>
          withMarkedText(own, minus ? 'lowered' : 'raised'),
        )
        .replace('</p:spTree>', (end) => box + end),
    );
  }
}

/** In OpenDocument. */
export function mendCommentsAndFormulas(file: Package): void {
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
    xml
      .replace(/<office:annotation[\s>].*?<\/office:annotation>/gs, comment)
      .replace(
        /<draw:frame [^>]*anchor-type[^>]*>\s*<draw:object [^>]*href="(?:\.\/)?([^"]*)".*?<\/draw:frame>/gs,
        math,
      ),
  );
}

/** Raised and lowered text in OpenDocument. */
export function mendScripts(file: Package): void {
  const positions = new Map<string | undefined, Mark>();
  const styles = file.text('styles.xml') + file.text('content.xml').split('<office:body', 1)[0];
  for (const style of elementsIn(parseXml(styles), 'style')) {
    const position = childrenOf(style)
      .map(({ attribs }) => attributeOf(attribs, 'text-position'))
      .find(Boolean);
    if (position && !position.startsWith('0'))
      positions.set(attributeOf(style.attribs, 'name'), /^(?:sub|-)/.test(position) ? 'lowered' : 'raised');
  }
  file.rewrite('content.xml', (xml) =>
    xml.replace(/(<text:span text:style-name="([^"]*)">)([^<]+)/g, (all, tag, style, text) =>
      positions.has(style) ? tag + marked(positions.get(style) as Mark, text) : all,
    ),
  );
}
