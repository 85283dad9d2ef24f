import { LISTING, looksOf, PREFORMATTED } from './looks.ts';
import { isOrnament } from './ornaments.ts';
import { scriptMarks, scriptSignOf, textAfter } from './scripts.ts';
import { BLOCK, UNSEEN } from './tags.ts';
import { childElements, type Element, findIn, type Node, textOf } from './tree.ts';

export interface Code {
  source: string;
  language: string;
}

const GUTTER_CLASS = /line-?(no|num)|gutter|blob-num|ln-num|crayon-nums|(^|\s)(lnt?|gl)(\s|$)/i;
const LANGUAGE_CLASS = /(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+)([\w+#.-]+)/;
const NO_LANGUAGE = /^(none|default|text|plain|plaintext|undefined|wrapper|container|wrap)$/;
const CODE_CLASS = /(^|\s)(code|code-?block|source-?code|programlisting)(\s|$)/i;
const LINE_CLASS = /(^|\s)(line|code-?line|token-line|cm-line|view-line|ec-line|CodeMirror-line)(\s|$)/;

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
    for (const [at, child] of element.children.entries()) {
      if (typeof child === 'string') {
        // Between the rows of a table, whitespace is only the indentation of the HTML.
        const isLayout = (!preformatted || afterLine) && child.includes('\n') && child.trim() === '';
        if (!isLayout)
          parts.push(isFlowing ? child.replace(/[ \t]*\r?\n[ \t\r\n]*/g, parts.at(-1) === '\n' ? '' : ' ') : child);
      } else if (child.name === 'br') parts.push('\n');
      else if (child.part?.is === 'note-mark') parts.push(`[${child.part.label}]`);
      else if (child !== gutter && !isLeftOut(child)) {
        if (child.traits & BLOCK || isLineElement(child)) endLine();
        const before = parts.length;
        visit(child, preformatted || child.name === 'pre');
        const sign = scriptSignOf(child, 0);
        if (sign && parts.length > before && child.last - child.index < 10) {
          const script = parts.splice(before).join('');
          const marks = scriptMarks(sign, script, parts.at(-1)?.slice(-12) ?? '', textAfter(element.children, at));
          parts.push(marks.join(script));
        }
        if (child.traits & BLOCK) endLine();
        const isEmptyLine = parts.length === before && child.traits & BLOCK;
        if (isEmptyLine && (child.name === 'tr' || isLineElement(child))) parts.push('\n');
      }
      afterLine = typeof child !== 'string' && (child.traits & BLOCK) !== 0;
    }
  };
  // Outside `pre`, where `br` ends the lines, a line end in the source is none.
  const isFlowing =
    /^(div|p)$/.test(root.name) &&
    !(looksOf(root) & PREFORMATTED) &&
    findIn(root, ({ name }) => name === 'br') !== null;
  visit(root, /^(pre|xmp|listing)$/.test(root.name) || !findIn(root, (inner) => (inner.traits & BLOCK) !== 0));
  const source = parts
    .join('')
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .replaceAll('\0', '')
    .normalize()
    .trimEnd();
  return source.slice(source.lastIndexOf('\n', source.search(/\S/)) + 1);
}

function isLineElement(element: Element): boolean {
  return LINE_CLASS.test(element.attributes.class ?? '');
}

function isLeftOut(element: Element): boolean {
  return (
    (element.traits & UNSEEN) !== 0 ||
    element.name === 'button' ||
    element.name === 'summary' ||
    isGutter(element) ||
    isOrnament(element, looksOf(element))
  );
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

const isBlank = (node: Node): boolean => typeof node === 'string' && node.trim() === '';
const holdsLines = ({ children }: Element): boolean =>
  children.some((child) =>
    typeof child === 'string' ? child.trim().includes('\n') : child.name === 'br' || isLineElement(child),
  );

/** Whether an element other than `pre` shows code line by line. */
function isListing(element: Element, looks: number): boolean {
  const { name, children } = element;
  if (name !== 'div' && name !== 'p') return false;
  const only = children.length <= 3 && element.last > element.index && children.filter((child) => !isBlank(child));
  if (only && only.length === 1 && typeof only[0] !== 'string' && only[0].name === 'code') {
    // Elsewhere, a line end in the source of a `code` element is only a space.
    const keepsLines =
      (looks | looksOf(only[0])) & (LISTING | PREFORMATTED) || findIn(only[0], (inner) => inner.name === 'br');
    return Boolean(keepsLines) && holdsLines(only[0]);
  }
  if (!(looks & (LISTING | PREFORMATTED))) return false;
  const blocks = childElements(element).filter((child) => child.traits & BLOCK && !isLeftOut(child));
  if (blocks.length > 0) return (looks & LISTING) !== 0 && blocks.every(isLineElement);
  if (looks & PREFORMATTED) return holdsLines(element);
  return CODE_CLASS.test(element.attributes.class ?? '') && childElements(element).some((child) => child.name === 'br');
}

/** The code in an element, without line numbers and buttons, or null if the element is not a code block. */
export function codeIn(element: Element, looks: number): Code | null {
  const { name } = element;
  if (name === 'pre' || name === 'xmp' || name === 'listing' || isListing(element, looks)) {
    return { source: sourceOf(element, null), language: languageOf(element) };
  }
  const gutter = name === 'table' ? gutterOf(element) : null;
  if (!gutter) return null;
  const listing = findIn(element, (inner) => inner.name === 'pre' && inner.index > gutter.last);
  return { source: sourceOf(element, gutter), language: (listing && languageOf(listing)) || languageOf(element) };
}
