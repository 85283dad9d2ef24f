// Writes what anydoc would lose or get wrong into the XML of a docx or pptx file, as text.

import { decodeXML } from 'entities/decode';
import { escapeText } from 'entities/escape';
import { inSymbolFont, isSymbolFont } from '../../symbols.ts';
import { childrenOf, elementsIn, parseXml } from '../../xml.ts';
import { activeCheckbox, CHECKBOX_CLASS } from '../active-x.ts';
import { commentsOn } from '../comments.ts';
import { checkbox, marked, SLIDE_START } from '../marks.ts';
import { ommlToTex } from '../omml.ts';
import { type Package, Refusal } from '../package.ts';
import { slideArranger } from '../slides/pptx.ts';
import { mendedDiagram } from '../smart-art.ts';
import { isOffTheLine, lineageOf } from './styles.ts';

const FORMULA = /<m:(oMathPara|oMath)[\s>].*?<\/m:\1>/gs;

function formula(omml: string, name: string): string {
  return marked(name === 'oMath' ? 'math' : 'displayMath', ommlToTex(childrenOf(parseXml(omml))[0]).trim());
}

/** Changes each text in some XML. */
const withTexts = (xml: string, change: (text: string) => string): string =>
  xml.replace(/(<[wa]:t(?: [^>]*)?>)([^<]+)/g, (_, tag, text) => tag + escapeText(change(decodeXML(text))));

const text = (value: string): string => `<w:t xml:space="preserve">${escapeText(value)}</w:t>`;
const valueIn = (xml: string, name: string): string | undefined =>
  new RegExp(`<w:${name} w:val="([^"]*)"`).exec(xml)?.[1];

/** `styles` has the properties of each character style. */
function mendedRun(run: string, styles: ReadonlyMap<string, string>): string {
  const own = /<w:rPr>.*?<\/w:rPr>/s.exec(run)?.[0];
  if (!own) return run;
  const properties = own + (styles.get(valueIn(own, 'rStyle') ?? '') ?? '');
  if (/^<w:vanish(?: w:val="(?:1|true|on)")? ?\/>/.test(/<w:vanish[^>]*>/.exec(properties)?.[0] ?? ''))
    return withTexts(run, () => '');
  const font = / w:ascii="([^"]*)"/.exec(properties)?.[1] ?? '';
  const shift = { superscript: 1, subscript: -1 }[valueIn(properties, 'vertAlign') ?? ''];
  const position = Number(valueIn(properties, 'position') ?? 0);
  if (!shift && !position && !isSymbolFont(font)) return run;
  return withTexts(run, (stored) => {
    const shown = isSymbolFont(font) ? inSymbolFont(stored, font) : stored;
    const height = shift ?? (isOffTheLine(position, shown) ? position : 0);
    return height === 0 ? shown : marked(height > 0 ? 'raised' : 'lowered', shown);
  });
}

/** The answer in a checkbox or a list of an old form. */
function answerOf(field: string): string {
  if (field.includes('<w:checkBox'))
    return checkbox(
      /<w:checked(?: w:val="(?:1|true)")? ?\/>/.test(field) ||
        (!field.includes('<w:checked') && valueIn(field, 'default') === '1'),
    );
  return decodeXML(
    [...field.matchAll(/<w:listEntry w:val="([^"]*)"/g)][Number(valueIn(field, 'result') ?? 0)]?.[1] ?? '',
  );
}

/** Mends the SmartArt of a part, and gives its paths. */
function mendDiagrams(file: Package, part: string): string[] {
  const paths = file.related(part).flatMap(({ type, path }) => (type === 'diagramData' ? path : []));
  for (const path of paths) file.rewrite(path, (xml) => (xml.includes('cxn ') ? mendedDiagram(xml) : xml));
  return paths;
}

/** Gives the paths of the parts that hold its text. */
export function mendDocx(file: Package, main: string): string[] {
  if (file.text(main).includes('<w:altChunk '))
    throw new Refusal('unreadable', 'it holds another file that only Word unpacks: open it there, and save it');
  const comments = new Map(commentsOn(file, main, main).map((comment) => [comment.key, comment.text]));
  const defined = file.text(file.find(main, 'styles')).matchAll(/<w:style [^>]*w:styleId="([^"]*)".*?<\/w:style>/gs);
  const own = new Map([...defined].map(([xml, id]) => [id, { xml, parent: valueIn(xml, 'basedOn') }]));
  const styles = new Map(
    [...own.keys()].map((id) => [
      id,
      lineageOf(own, id)
        .map(({ xml }) => xml)
        .join(''),
    ]),
  );
  const symbol = (element: string): string => {
    const [font = '', code = '20'] = ['font', 'char'].map(
      (name) => new RegExp(`w:${name}="([^"]*)"`).exec(element)?.[1],
    );
    const sign = String.fromCharCode(Number.parseInt(code, 16));
    return text(isSymbolFont(font) ? inSymbolFont(sign, font) : sign);
  };
  const controls = new Map(
    file.related(main).flatMap(({ id, type, path }) => (type === 'control' ? [[id, path]] : [])),
  );
  const control = (object: string): string => {
    const path = controls.get(/<w:control [^>]*r:id="([^"]*)"/.exec(object)?.[1] ?? '') ?? '';
    const data = CHECKBOX_CLASS.test(file.text(path)) && file.parts.get(file.find(path, 'activeXControlBinary'));
    return data ? text(`${activeCheckbox(data)} `) : object;
  };
  const parts = [main, file.find(main, 'footnotes'), file.find(main, 'endnotes')];
  for (const path of parts) {
    file.rewrite(path, (xml) =>
      xml
        // This is how the text looked before a tracked change.
        .replace(/<w:rPrChange [^>]*[^/]>.*?<\/w:rPrChange>/gs, '')
        .replace(/<w:ruby>.*?<w:rubyBase>(.*?)<\/w:rubyBase>\s*<\/w:ruby>/gs, '</w:r>$1<w:r>')
        .replace(/<w:noBreakHyphen ?\/>/g, text('-'))
        .replace(/<w:fldChar [^>]*[^/]>\s*<w:ffData>.*?<\/w:fldChar>/gs, (field) => text(answerOf(field)) + field)
        .replace(/<w:(object|pict)[ >](?:(?!<w:(?:object|pict|txbxContent)[ >]).)*?<\/w:\1>/gs, control)
        .replace(/<w:sym [^>]*>/g, symbol)
        .replace(/<w:r[\s>](?:(?!<w:r[\s>]).)*?<\/w:r>/gs, (run) => mendedRun(run, styles))
        .replace(FORMULA, (omml, name) => `<w:r>${text(formula(omml, name))}</w:r>`)
        .replace(/<w:commentReference w:id="(\w+)"\s*\/>/g, (_, id) => text(marked('comment', comments.get(id) ?? ''))),
    );
  }
  return [...parts, ...mendDiagrams(file, main)];
}

/** A link on a whole shape goes to each run that has none of its own. */
function withShapeLink(shape: string): string {
  const link = /<p:cNvPr [^>]*[^/]>\s*<a:hlinkClick ([^>]*?)\/?>/.exec(shape)?.[1];
  if (!link) return shape;
  return shape.replace(/<a:r>.*?<\/a:r>/gs, (run) => {
    if (run.includes('<a:hlinkClick')) return run;
    const properties = /<a:rPr( [^>]*?)?\/?>/.exec(run)?.[1] ?? '';
    const inner = /<a:rPr(?: [^>]*[^/])?>(.*)<\/a:rPr>/s.exec(run)?.[1] ?? '';
    return `<a:r><a:rPr${properties}>${inner}<a:hlinkClick ${link}/></a:rPr>${run.slice(run.search(/<a:t[ >/]|<\/a:r>/))}`;
  });
}

function mendedSlideRun(run: string): string {
  const font = /<a:latin typeface="([^"]*)"/.exec(run)?.[1] ?? '';
  const shift = Number.parseFloat(/<a:rPr[^>]* baseline="([^"]*)"/.exec(run)?.[1] ?? '0');
  return withTexts(run, (stored) => {
    const shown = isSymbolFont(font) ? inSymbolFont(stored, font) : stored;
    return shift ? marked(shift > 0 ? 'raised' : 'lowered', shown) : shown;
  });
}

/** Gives the paths of the parts that hold its text. */
export function mendPptx(file: Package, main: string): string[] {
  const run = (value: string): string => `<a:r><a:t>${escapeText(value)}</a:t></a:r>`;
  const start = `<p:sp><p:nvSpPr><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr><p:txBody><a:p>${run(SLIDE_START)}</a:p></p:txBody></p:sp>`;
  const mended = (xml: string): string =>
    xml
      // Beside a shape with a formula stands a picture of it, for programs that know no formulas.
      .replace(
        /<mc:AlternateContent[^>]*>\s*<mc:Choice[^>]*>(.*?)<\/mc:Choice>.*?<\/mc:AlternateContent>/gs,
        (both, shape) => (shape.includes('<a14:m') ? shape : both),
      )
      .replace(/<a:r>.*?<\/a:r>/gs, mendedSlideRun)
      .replace(/<p:sp[ >](?:(?!<p:sp[ >]).)*?<\/p:sp>/gs, withShapeLink)
      .replace(FORMULA, (omml, name) => run(formula(omml, name)))
      .replace(/<\/?a14:m(?: [^>]*)?>/g, '');
  const arranged = slideArranger(file);
  const listed = new Set(
    elementsIn(parseXml(file.text(main)), 'sldId').flatMap(({ attribs }) => Object.values(attribs)),
  );
  const slides = file.related(main).filter(({ id, type }) => type === 'slide' && listed.has(id));
  return slides.flatMap(({ path }) => {
    const comments = commentsOn(file, path, main)
      .map((comment) => marked('comment', comment.text))
      .join('');
    const box = comments && `<p:sp><p:txBody><a:p>${run(comments)}</a:p></p:txBody></p:sp>`;
    file.rewrite(path, (xml) =>
      arranged(path, mended(xml))
        .replace('<p:spTree>', (tag) => tag + start)
        .replace('</p:spTree>', (end) => box + end),
    );
    const notes = file.find(path, 'notesSlide');
    file.rewrite(notes, mended);
    return [path, notes, ...mendDiagrams(file, path)];
  });
}
