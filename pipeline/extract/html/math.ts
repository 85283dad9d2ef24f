import { mathmlToTex } from './mathml.ts';
import { type Element, findIn, textOf } from './tree.ts';

export interface Formula {
  /** Empty if the element only renders a formula whose source is in another element. */
  tex: string;
  display: boolean;
}

const MATH_CLASS = /(?:^|\s)(katex(?:-display)?|MathJax(?:_\w+)?|mwe-math-element|math|arithmatex)(?:\s|$)/;
const DELIMITED = /^(?:\\\((.+)\\\)|\\\[(.+)\\\]|\$\$(.+)\$\$|(\\begin\{.+\}))$/s;
const DUPLICATE: Formula = { tex: '', display: false };
/** Caches, by parent, the children for which `sourceFollows` is true. A paragraph may have thousands of formulas. */
const RENDERINGS = new WeakMap<Element, Set<number>>();

function fromMathml(math: Element, display: boolean): Formula {
  const annotation = findIn(
    math,
    ({ name, attributes }) => name === 'annotation' && /tex/i.test(attributes.other('encoding') ?? ''),
  );
  const tex = annotation ? textOf(annotation) : (math.attributes.other('alttext') ?? mathmlToTex(math));
  return { tex: tex.trim(), display: display || math.attributes.other('display') === 'block' };
}

/** Whether a TeX script follows this element. MathJax 2 writes a preview, a rendering, and then that script. */
function sourceFollows({ parent, index }: Element): boolean {
  if (!parent) return false;
  let renderings = RENDERINGS.get(parent);
  if (!renderings) {
    renderings = new Set();
    let pending: number[] = [];
    for (const child of parent.children) {
      if (typeof child === 'string') continue;
      if (isTexScript(child)) for (const rendering of pending) renderings.add(rendering);
      if (child.attributes.class?.includes('MathJax')) pending.push(child.index);
      else pending = [];
    }
    RENDERINGS.set(parent, renderings);
  }
  return renderings.has(index);
}

function isTexScript({ name, attributes }: Element): boolean {
  return name === 'script' && attributes.other('type')?.startsWith('math/tex') === true;
}

/** The formula in a KaTeX, MathJax or MathML element, or null for any other element. */
export function formulaIn(element: Element): Formula | null {
  const { name, attributes } = element;
  if (name === 'math') return fromMathml(element, false);
  if (isTexScript(element)) {
    return { tex: element.children.join('').trim(), display: attributes.other('type')?.includes('display') === true };
  }
  const names = attributes.class;
  const kind = name === 'mjx-container' ? name : names && MATH_CLASS.exec(names)?.[1];
  if (!kind) return null;
  if (kind.startsWith('MathJax') && sourceFollows(element)) return DUPLICATE;
  if (kind === 'math' || kind === 'arithmatex') {
    const alt = name === 'img' && attributes.other('alt');
    if (alt) return { tex: alt, display: false };
    const match = element.last - element.index <= 3 ? DELIMITED.exec(textOf(element)) : null;
    return match && { tex: (match[1] ?? match[2] ?? match[3] ?? match[4]).trim(), display: match[1] === undefined };
  }
  const math = findIn(element, (inner) => inner.name === 'math', 5000);
  return math && fromMathml(math, /display$/i.test(kind) || attributes.other('display') === 'true');
}
