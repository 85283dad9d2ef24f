import { type Sign, signOf, withSigns } from './diff.ts';
import { LINE, LISTING, looksOf, PREFORMATTED, UNSELECTABLE } from './looks.ts';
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
/** Deeper levels of a data tree are indented no further, so that indentation cannot outgrow the text. */
const MAX_INDENT = 16;

/**
 * Whether an element contains line numbers only. Its class is not enough: Prism puts `line-numbers` on the code too.
 */
export function isGutter(element: Element): boolean {
  const { class: names } = element.attributes;
  const isMarked = (names !== undefined && GUTTER_CLASS.test(names)) || (looksOf(element) & UNSELECTABLE) !== 0;
  return isMarked && holdsOnlyNumbers(element);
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
  const isOneRow = table.last === cell.parent.last;
  const holdsPre = (own: Element) => findIn(own, ({ name }) => name === 'pre', 3);
  return isGutter(cell) || (isOneRow && childElements(cell.parent).every(holdsPre)) ? cell : null;
}

/** The number of the line that each of the parts at these places begins. */
function byLine(parts: string[], signs: Map<number, Sign>): Map<number, Sign> {
  const lines = new Map<number, Sign>();
  for (let at = 0, line = 0; at < parts.length; at++) {
    const sign = signs.get(at);
    if (sign) lines.set(line, sign);
    line += parts[at].split(/\r\n?|\n/).length - 1;
  }
  return lines;
}

function codeOf(root: Element, gutter: Element | null, language: string): Code {
  const parts: string[] = [];
  /** The signs of added and removed lines, by the index of the line's first part. */
  const signs = new Map<number, Sign>();
  let depth = 0;
  const endLine = () => parts.length > 0 && !parts[parts.length - 1].endsWith('\n') && parts.push('\n');
  const visit = (element: Element, preformatted: boolean) => {
    let afterLine = false;
    for (const [at, child] of element.children.entries()) {
      if (typeof child === 'string') {
        // Between the rows of a table, whitespace is only the indentation of the HTML.
        const isLayout = (!preformatted || afterLine) && child.includes('\n') && child.trim() === '';
        const flowed = (space: string) => (!space.includes('\n') ? space : parts.at(-1) === '\n' ? '' : ' ');
        if (!isLayout && depth > 0 && parts.at(-1) === '\n') parts.push('  '.repeat(Math.min(depth, MAX_INDENT)));
        if (!isLayout) parts.push(isFlowing ? child.replace(/[ \t\r\n]+/g, flowed) : child);
      } else if (child.name === 'br') parts.push('\n');
      else if (child.part?.is === 'note-mark') parts.push(`[${child.part.label}]`);
      else if (child !== gutter && !isLeftOut(child)) {
        const isLine = isLineElement(child);
        // A `details` folds some lines away, and ends none.
        const isBlock = child.traits & BLOCK && child.name !== 'details';
        const isLevel = child.name === 'ul' && /[[{]$/.test(parts.at(-1)?.trimEnd().slice(-1) ?? '');
        if (isBlock || isLine) endLine();
        const before = parts.length;
        depth += Number(isLevel);
        visit(child, preformatted || child.name === 'pre');
        depth -= Number(isLevel);
        const change = (isLine || (isBlock && child.name !== 'pre')) && child.last - child.index < 500 && signOf(child);
        if (change && !parts.slice(before, -1).includes('\n')) signs.set(before, change);
        const sign = scriptSignOf(child, 0);
        if (sign && parts.length > before && child.last - child.index < 10) {
          const script = parts.splice(before).join('');
          const marks = scriptMarks(sign, script, parts.at(-1)?.slice(-12) ?? '', textAfter(element.children, at));
          parts.push(marks.join(script));
        }
        // A highlighter cuts struck text into tokens.
        if (isStruck(child) && !change && parts.length > before && parts.length < before + 100)
          parts.push(
            parts
              .splice(before)
              .join('')
              .replace(/^[^\n]+$/, '~~$&~~'),
          );
        if (isBlock) endLine();
        const isEmptyLine =
          parts.length === before && (child.traits & BLOCK || typeof element.children[at + 1] === 'object');
        if (isEmptyLine && (child.name === 'tr' || isLine)) parts.push('\n');
      }
      afterLine = typeof child !== 'string' && (child.traits & BLOCK) !== 0;
    }
  };
  // Outside `pre`, where `br` ends the lines, a line end in the source is none.
  const isFlowing =
    /^(div|p|code)$/.test(root.name) &&
    !(looksOf(root) & PREFORMATTED) &&
    findIn(root, ({ name }) => name === 'br') !== null;
  visit(root, /^(pre|xmp|listing)$/.test(root.name) || !findIn(root, (inner) => (inner.traits & BLOCK) !== 0));
  const plain = parts.join('').replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ').replaceAll('\0', '').normalize();
  const diff = signs.size > 0 ? withSigns(plain, byLine(parts, signs), language) : null;
  const source = (diff ?? plain).trimEnd();
  return {
    source: source.slice(source.lastIndexOf('\n', source.search(/\S/)) + 1),
    language: diff === null ? language : 'diff',
  };
}

function isLineElement(element: Element): boolean {
  const { name, attributes } = element;
  if (LINE_CLASS.test(attributes.class ?? '')) return true;
  return name === 'span' && ((looksOf(element) & LINE) !== 0 || attributes.other('data-line') !== undefined);
}

const isStruck = ({ name }: Element): boolean => name === 'del' || name === 's';

function isLeftOut(element: Element): boolean {
  return (
    (element.traits & UNSEEN) !== 0 ||
    element.name === 'button' ||
    element.name === 'summary' ||
    isGutter(element) ||
    isOrnament(element, looksOf(element))
  );
}

export function languageOf(element: Element): string {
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

/** Whether a `code` element with line breaks is all that its cell or item holds. */
export function isLoneListing(code: Element): boolean {
  const { name, children } = code.parent as Element;
  if (!/^(td|li|dd)$/.test(name) || children.length > 3 || !children.every((child) => child === code || isBlank(child)))
    return false;
  return childElements(code).some((child) => child.name === 'br');
}

/** Whether a block other than `pre` shows code line by line. */
function isListing(element: Element, looks: number): boolean {
  const { name, children } = element;
  if (name !== 'div' && name !== 'p') return name === 'code';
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

/** Whether a block shows JSON as lists that fold: a bracket, and then a list of what is in it. */
function isDataTree({ name, children }: Element): boolean {
  if (name !== 'div' || children.length > 9) return false;
  const [first] = children;
  const nodes = children.length === 1 && typeof first !== 'string' && first.name === 'code' ? first.children : children;
  const list = nodes.findIndex((node) => typeof node !== 'string' && node.name === 'ul');
  if (list < 1) return false;
  const signsIn = (own: Node[]) =>
    own
      .map((node) => (typeof node === 'string' ? node.trim() : node.last > node.index + 2 ? '?' : textOf(node)))
      .join('');
  return /^(\[\]|\{\})$/.test(signsIn(nodes.slice(0, list)) + signsIn(nodes.slice(list + 1)));
}

/** The code in an element, without line numbers and buttons, or null if the element is not a code block. */
export function codeIn(element: Element, looks: number): Code | null {
  const { name } = element;
  if (name === 'pre' || name === 'xmp' || name === 'listing' || isListing(element, looks))
    return codeOf(element, null, languageOf(element));
  if (isDataTree(element)) return codeOf(element, null, 'json');
  const gutter = name === 'table' ? gutterOf(element) : null;
  if (!gutter) return null;
  const listing = findIn(element, (inner) => inner.name === 'pre' && inner.index > gutter.last);
  return codeOf(element, gutter, (listing && languageOf(listing)) || languageOf(element));
}
