import { BLOCK, UNSEEN } from './tags.ts';
import { childElements, type Element, findIn, textOf } from './tree.ts';

export interface Code {
  source: string;
  language: string;
}

const GUTTER_CLASS = /line-?(no|num)|gutter|blob-num|ln-num|crayon-nums|(^|\s)(lnt?|gl)(\s|$)/i;
const COPY_CLASS = /(^|[\s_-])(copy|clipboard)[_-]?(btn|button|code|to-clipboard|icon)|code-?copy/i;
const LANGUAGE_CLASS = /(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+)([\w+#.-]+)/;
const NO_LANGUAGE = /^(none|default|text|plain|plaintext|undefined|wrapper|container|wrap)$/;
const LINE_CLASS = /(^|\s)(line|code-line|token-line)(\s|$)/;

export function isCopyButton(element: Element): boolean {
  if (element.name === 'button' && /^cop(y|ied)( code| to clipboard)?!?$/i.test(textOf(element))) return true;
  const { class: names } = element.attributes;
  return names !== undefined && COPY_CLASS.test(names) && textOf(element).length < 20;
}

/**
 * Whether an element contains line numbers only. Its class is not enough: Prism puts `line-numbers` on the code too.
 */
function isGutter(element: Element): boolean {
  const { class: names } = element.attributes;
  return names !== undefined && GUTTER_CLASS.test(names) && holdsOnlyNumbers(element);
}

function holdsOnlyNumbers(element: Element): boolean {
  return element.children.every((child) =>
    typeof child === 'string' ? !/[^\d\s.:|]/.test(child) : holdsOnlyNumbers(child),
  );
}

/** The cell with the line numbers, if the table is a syntax highlighter's layout of numbers beside code. */
function gutterOf(table: Element): Element | null {
  const cell = findIn(table, ({ name }) => name === 'td' || name === 'th', 6);
  if (!cell?.parent || childElements(cell.parent).length !== 2) return null;
  const numbers = cell.attributes.other('data-line-number') ?? textOf(cell);
  if (!/^\d/.test(numbers) || !holdsOnlyNumbers(cell)) return null;
  return isGutter(cell) || findIn(cell, ({ name }) => name === 'pre', 3) ? cell : null;
}

function sourceOf(root: Element, gutter: Element | null): string {
  const parts: string[] = [];
  const endLine = () => parts.length > 0 && !parts[parts.length - 1].endsWith('\n') && parts.push('\n');
  const visit = (element: Element, preformatted: boolean) => {
    let afterLine = false;
    for (const child of element.children) {
      if (typeof child === 'string') {
        // Between the rows of a table, whitespace is only the indentation of the HTML.
        const isLayout = (!preformatted || afterLine) && child.includes('\n') && child.trim() === '';
        if (!isLayout) parts.push(child);
      } else if (child.name === 'br') parts.push('\n');
      else if (child !== gutter && !isLeftOut(child)) {
        if (child.traits & BLOCK || isLineElement(child)) endLine();
        const before = parts.length;
        visit(child, preformatted || child.name === 'pre');
        if (child.traits & BLOCK) endLine();
        const isEmptyLine = parts.length === before && child.traits & BLOCK;
        if (isEmptyLine && (child.name === 'tr' || isLineElement(child))) parts.push('\n');
      }
      afterLine = typeof child !== 'string' && (child.traits & BLOCK) !== 0;
    }
  };
  visit(root, root.name !== 'table');
  const source = parts.join('').replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ').replaceAll('\0', '').trimEnd();
  return source.slice(source.lastIndexOf('\n', source.search(/\S/)) + 1);
}

function isLineElement(element: Element): boolean {
  return LINE_CLASS.test(element.attributes.class ?? '');
}

function isLeftOut(element: Element): boolean {
  return (element.traits & UNSEEN) !== 0 || element.name === 'button' || isGutter(element) || isCopyButton(element);
}

function languageOf(element: Element): string {
  const inner = findIn(element, ({ name, attributes }) => name === 'code' && attributes.class !== undefined, 4);
  const { parent } = element;
  for (const candidate of [inner, element, parent, parent?.parent, parent?.parent?.parent]) {
    if (!candidate) continue;
    const { attributes } = candidate;
    const isNear = candidate === inner || candidate === element || candidate === parent;
    const declared = isNear ? (attributes.other('data-language') ?? attributes.other('data-lang')) : undefined;
    const language = (declared ?? LANGUAGE_CLASS.exec(attributes.class ?? '')?.[1])?.toLowerCase();
    if (language && /^[\w+#.-]{1,30}$/.test(language)) return NO_LANGUAGE.test(language) ? '' : language;
  }
  return '';
}

/** The code in an element, without line numbers and buttons, or null if the element is not a code block. */
export function codeIn(element: Element): Code | null {
  const { name } = element;
  if (name === 'pre' || name === 'xmp' || name === 'listing') {
    return { source: sourceOf(element, null), language: languageOf(element) };
  }
  const gutter = name === 'table' ? gutterOf(element) : null;
  if (!gutter) return null;
  const listing = findIn(element, (inner) => inner.name === 'pre' && inner.index > gutter.last);
  return { source: sourceOf(element, gutter), language: (listing && languageOf(listing)) || languageOf(element) };
}
