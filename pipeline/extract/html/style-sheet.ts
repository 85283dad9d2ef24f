// The looks that change what a text says, as CSS gives them: raised, lowered and struck.

import { addTo } from '../../corpus/group.ts';
import { type CssRule, cssRules } from './css-rules.ts';
import { LOWERED, RAISED, STRUCK } from './looks.ts';

/** What is read of an element. */
export interface Styled {
  name: string;
  attributes: { class?: string; id?: string; style?: string };
  parent: Styled | null;
}

/** One compound of a selector, such as `span.c7`: its tag, classes and id. `isChild` says that `>` stands before it. */
interface Step {
  parts: string[];
  isChild: boolean;
}

interface Rule {
  /** From the element itself outward. */
  steps: Step[];
  declarations: string;
  specificity: number;
  order: number;
}

const DECLARATION =
  /(?:^|;)\s*(vertical-align|position|top|bottom|font-size|font-variant-position|text-decoration)(?:-line)?\s*:([^;!]{0,80})(!\s*important)?/gi;
/** Without one of these, declarations have none of the looks. */
const TELLING =
  /line-through|(?:vertical-align|font-variant-position)\s*:\s*(?:su[pb]|-?[\d.])|(?<![\w-])(?:top|bottom)\s*:\s*-?(?:0?\.[2-9]|[1-9]\d?(?:\.\d+)?(?:p[xt]|ex))/i;
/** Tags, classes and ids, within or directly within each other. */
const PLAIN_SELECTOR = /^[\w\s.#>\u0080-\uffff-]{1,200}$/;
/** The last tag, class or id of a selector. It is tried at the end only, and reads backwards. */
const LAST_NAME = /(?<=([.#]?[^\s>.#]*)[\s>]*)$/y;
/** These bound the work for one element. The last rules and declarations are the ones that stay. */
const MAX_RULES_A_NAME = 32;
const MAX_DECLARATIONS = 16;
const MAX_ANCESTORS = 32;

/** In ems, taking an em for 16 pixels. */
const UNITS: Record<string, number | undefined> = { em: 1, rem: 1, ex: 0.5, '%': 0.01, px: 1 / 16, pt: 1 / 12 };
/** Less only aligns a text with its neighbours, and more moves it off its line. In ems. */
const SHIFT = { min: 0.2, max: 1 };
const MAX_SMALL_FONT = 0.85;

function ems(length = ''): number {
  const [, number, unit] = /^([-+]?[\d.]+)([a-z%]+)$/.exec(length) ?? [];
  return Number(number) * (UNITS[unit] ?? Number.NaN);
}

/** The looks of lists of declarations, of which the later override the earlier. */
function looksIn(lists: string[]): number {
  const [normal, important]: Record<string, string>[] = [{}, {}];
  for (const [, property, value, isImportant] of lists.join(';').toLowerCase().matchAll(DECLARATION))
    (isImportant ? important : normal)[property] = value.trim();
  const style: Record<string, string | undefined> = { ...normal, ...important };
  const struck = style['text-decoration']?.includes('line-through') ? STRUCK : 0;
  const { 'vertical-align': align = '', 'font-variant-position': variant, 'font-size': size = '' } = style;
  if (style.position === 'absolute' || style.position === 'fixed') return struck;
  if (align === 'super' || variant === 'super') return struck | RAISED;
  if (align === 'sub' || variant === 'sub') return struck | LOWERED;

  // Badges and icons are nudged by a few pixels too, so small type must go with such a shift.
  const isSmall = size.includes('small') || ems(size) <= MAX_SMALL_FONT;
  const aligned = isSmall || /(?:em|%)$/.test(align) ? ems(align) : 0;
  const moved = isSmall && style.position === 'relative' ? -ems(style.top) || ems(style.bottom) : 0;
  const rise = (aligned || 0) + (moved || 0);
  if (Math.abs(rise) < SHIFT.min || Math.abs(rise) > SHIFT.max) return struck;
  return struck | (rise > 0 ? RAISED : LOWERED);
}

function stepsOf(selector: string): Step[] {
  return Array.from(selector.matchAll(/(>\s*)?([^\s>]+)/g), ([, child, compound]) => ({
    parts: compound.replace(/^[^.#]+/, (tag) => tag.toLowerCase()).split(/(?=[.#])/),
    isChild: child !== undefined,
  })).reverse();
}

const weightOf = (part: string): number => (part[0] === '#' ? 10_000 : part[0] === '.' ? 100 : 1);

/** An element's tag, classes and id, as a selector writes them. */
function namesOf({ name, attributes }: Styled): string[] {
  const names = [name, ...(attributes.class?.match(/\S+/g) ?? []).map((own) => `.${own}`)];
  return attributes.id ? [...names, `#${attributes.id}`] : names;
}

/** A rule's selectors that can be matched, each with its last part. */
function selectorsOf({ selectors }: CssRule): [name: string, selector: string][] {
  const found: [string, string][] = [];
  // A comma between brackets parts no selectors.
  for (const selector of selectors.includes('(') ? [] : selectors.split(',')) {
    LAST_NAME.lastIndex = selector.length;
    const name = PLAIN_SELECTOR.test(selector) && LAST_NAME.exec(selector)?.[1];
    if (name) found.push([name[0] === '.' || name[0] === '#' ? name : name.toLowerCase(), selector]);
  }
  return found;
}

const declarationsOf = ({ declarations }: CssRule): string =>
  declarations.match(DECLARATION)?.slice(-MAX_DECLARATIONS).join(';') ?? '';

/** Of a page's thousands of rules, few give a look. The others are read only when an element asks for them. */
export class StyleSheet {
  readonly #all: CssRule[];
  /** The names under which a rule may give one of the looks. */
  readonly #telling = new Set<string>();
  /** The selectors by their last part, each with the place of its rule in `#all`. */
  #selectors: Map<string, [selector: string, order: number][]> | undefined;
  readonly #rules = new Map<string, Rule[]>();
  /** By the place of their rule, which may have thousands of selectors. */
  readonly #declarations: Record<number, string> = {};
  /** For a `class` attribute, whether it has a telling name. */
  readonly #classes = new Map<string, boolean>();
  readonly #names = new Map<Styled, Set<string>>();

  constructor(sheets: readonly string[]) {
    this.#all = sheets.some((sheet) => TELLING.test(sheet)) ? sheets.flatMap(cssRules) : [];
    for (const rule of this.#all) {
      if (!TELLING.test(rule.declarations) || !TELLING.test(declarationsOf(rule))) continue;
      for (const [name] of selectorsOf(rule)) this.#telling.add(name);
    }
  }

  /** `RAISED`, `LOWERED` and `STRUCK`, by the rules and the element's own `style`. */
  looksOf(element: Styled): number {
    const { style = '' } = element.attributes;
    const hasRules = this.#telling.size > 0;
    if (!(hasRules && this.#isTold(element)) && !(style && TELLING.test(style))) return 0;
    const rules = [...new Set(hasRules ? namesOf(element) : [])]
      .flatMap((name) => this.#rulesFor(name))
      .filter(({ steps }) => this.#matches(element, steps))
      .sort((a, b) => a.specificity - b.specificity || a.order - b.order);
    return looksIn([...rules.map(({ declarations }) => declarations), style]);
  }

  #isTold({ name, attributes: { class: classes, id } }: Styled): boolean {
    if (this.#telling.has(name) || (id && this.#telling.has(`#${id}`))) return true;
    if (!classes) return false;
    let isTold = this.#classes.get(classes);
    if (isTold === undefined) {
      isTold = classes.split(/\s+/).some((own) => own !== '' && this.#telling.has(`.${own}`));
      this.#classes.set(classes, isTold);
    }
    return isTold;
  }

  #rulesFor(name: string): Rule[] {
    let rules = this.#rules.get(name);
    if (rules) return rules;
    this.#selectors ??= this.#index();
    rules = (this.#selectors.get(name) ?? []).slice(-MAX_RULES_A_NAME).map(([selector, order]) => {
      const steps = stepsOf(selector);
      const specificity = steps.flatMap(({ parts }) => parts).reduce((sum, part) => sum + weightOf(part), 0);
      this.#declarations[order] ??= declarationsOf(this.#all[order]);
      return { steps, declarations: this.#declarations[order], specificity, order };
    });
    this.#rules.set(name, rules);
    return rules;
  }

  #index(): Map<string, [string, number][]> {
    const index = new Map<string, [string, number][]>();
    this.#all.forEach((rule, order) => {
      if (rule.declarations.search(DECLARATION) < 0) return;
      for (const [name, selector] of selectorsOf(rule)) addTo(index, name, [selector, order]);
    });
    return index;
  }

  /** Each step takes the nearest ancestor that fits, and no other is tried. */
  #matches(element: Styled, steps: Step[]): boolean {
    let next = 0;
    let node: Styled | null = element;
    for (let depth = 0; node && next < steps.length && depth <= MAX_ANCESTORS; node = node.parent, depth++) {
      const names = this.#names.get(node) ?? new Set(namesOf(node));
      this.#names.set(node, names);
      if (steps[next].parts.every((part) => names.has(part))) next++;
      else if (next === 0 || steps[next - 1].isChild) return false;
    }
    return next === steps.length;
  }
}
