import { childElements, type Element, textOf } from './tree.ts';

const COMMANDS = new Map(
  (
    'α alpha β beta γ gamma δ delta ε epsilon ζ zeta η eta θ theta κ kappa λ lambda μ mu ν nu ξ xi π pi ρ rho ' +
    'σ sigma τ tau φ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega ' +
    '∑ sum ∏ prod ∫ int ∞ infty ± pm × times ÷ div ⋅ cdot · cdot ≤ le ≥ ge ≠ ne ≈ approx ≡ equiv → to ∈ in ' +
    '∂ partial ∇ nabla ∀ forall ∃ exists ∪ cup ∩ cap ⊂ subset … ldots \\ backslash'
  )
    .match(/\S+ \S+/g)
    ?.map((pair) => [pair[0], `\\${pair.slice(2)} `]),
);
const FUNCTIONS = /^(sin|cos|tan|log|ln|exp|lim|min|max|det)$/;
const ACCENTS = new Map(Object.entries({ '^': 'hat', '¯': 'bar', '‾': 'bar', '→': 'vec', '~': 'tilde', '˙': 'dot' }));

function symbols(text: string): string {
  return text.replace(/[^\w ]/gu, (sign) => {
    if ('{}%#&$'.includes(sign)) return `\\${sign}`;
    // U+2061 to U+2064 are operators that are not drawn, such as "times" between two letters.
    return COMMANDS.get(sign) ?? (sign === '−' ? '-' : /[\u2061-\u2064]/.test(sign) ? '' : sign);
  });
}

/** TeX for a name, a number or an operator. */
export const texOfText = (text: string): string => (FUNCTIONS.test(text) ? `\\${text} ` : symbols(text));

function script(tex: string): string {
  return tex.length === 1 ? tex : `{${tex}}`;
}

/** TeX for presentation MathML that carries no source of its own. */
export function mathmlToTex(element: Element): string {
  const children = childElements(element);
  if (element.name.startsWith('annotation') || element.name === 'mphantom') return '';
  if (children.length === 0) {
    const text = textOf(element);
    if (element.name === 'mtext') return `\\text{${symbols(text)}}`;
    return texOfText(text);
  }
  const parts = children.map(mathmlToTex);
  const [first, second = '', third = ''] = parts.map((part) => part.trim());
  const base = children[0].last > children[0].index ? `{${first}}` : first;
  switch (element.name) {
    case 'mfrac':
      return `\\frac{${first}}{${second}}`;
    case 'msqrt':
      return `\\sqrt{${parts.join('').trim()}}`;
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`;
    case 'msup':
      return `${base}^${script(second)}`;
    case 'msub':
    case 'munder':
      return `${base}_${script(second)}`;
    case 'msubsup':
    case 'munderover':
      return `${base}_${script(second)}^${script(third)}`;
    case 'mover': {
      const accent = children[1] && ACCENTS.get(textOf(children[1]));
      return accent ? `\\${accent}{${first}}` : `\\overset{${second}}{${first}}`;
    }
    case 'mfenced':
      return (
        symbols(element.attributes.other('open') ?? '(') +
        parts.join(',') +
        symbols(element.attributes.other('close') ?? ')')
      );
    case 'mtable':
      return `\\begin{matrix}${parts.join(' \\\\ ')}\\end{matrix}`;
    case 'mtr':
      return parts.join(' & ');
    default:
      return parts.join('');
  }
}
