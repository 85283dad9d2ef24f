// Word's formulas, in Office Math Markup Language, as TeX.

import { texOfText } from '../html/mathml.ts';
import { attributeOf, childrenOf, type Element, elementsIn, localName, textIn } from '../xml.ts';

const ACCENTS: Record<string, string> = {
  '\u0303': 'tilde',
  '\u0304': 'bar',
  '\u0305': 'bar',
  '\u0307': 'dot',
  '\u0308': 'ddot',
  '\u20D7': 'vec',
};

export function ommlToTex(element: Element): string {
  const name = localName(element.name);
  const children = childrenOf(element);
  const all = (part: string): string[] =>
    children.filter((child) => localName(child.name) === part).map((child) => ommlToTex(child).trim());
  const one = (part: string): string => all(part)[0] ?? '';
  const setting = (key: string, otherwise: string): string => {
    const [found] = children
      .filter((child) => child.name.endsWith('Pr'))
      .flatMap((properties) => elementsIn(properties, key));
    return (found && attributeOf(found.attribs, 'val')) ?? otherwise;
  };
  const script = (sign: string, tex: string): string =>
    tex === '' ? '' : sign + (tex.length === 1 ? tex : `{${tex}}`);
  const scripts = (): string => script('_', one('sub')) + script('^', one('sup'));
  if (name.endsWith('Pr') || name === 'del') return '';
  switch (name) {
    case 't':
      return texOfText(textIn(element));
    case 'f':
      return `\\${setting('type', 'bar') === 'noBar' ? 'genfrac{}{}{0pt}{}' : 'frac'}{${one('num')}}{${one('den')}}`;
    case 'rad':
      return `\\sqrt${one('deg').replace(/.+/, '[$&]')}{${one('e')}}`;
    case 'sSup':
    case 'sSub':
    case 'sSubSup':
      return one('e').replace(/.{2,}/, '{$&}') + scripts();
    case 'sPre':
      return `{}${scripts()}${one('e')}`;
    case 'nary':
      return `${texOfText(setting('chr', '∫')).trim()}${scripts()} ${one('e')}`;
    case 'd':
      return (
        texOfText(setting('begChr', '(')) +
        all('e').join(texOfText(setting('sepChr', '|'))) +
        texOfText(setting('endChr', ')'))
      );
    case 'func':
      return `${one('fName')} ${one('e')}`;
    case 'limLow':
    case 'limUpp':
      return one('e') + script(name === 'limLow' ? '_' : '^', one('lim'));
    case 'acc':
      return `\\${ACCENTS[setting('chr', '')] ?? 'hat'}{${one('e')}}`;
    case 'bar':
      return `\\${setting('pos', 'bot') === 'top' ? 'overline' : 'underline'}{${one('e')}}`;
    case 'm':
    case 'eqArr':
      return `\\begin{matrix}${all(name === 'm' ? 'mr' : 'e').join(' \\\\ ')}\\end{matrix}`;
    case 'mr':
      return all('e').join(' & ');
    case 'oMathPara':
      return all('oMath').join(' \\\\ ');
    default:
      return children.map(ommlToTex).join('');
  }
}
