// Word processors give the signs of the fonts Symbol and Wingdings the private-use characters from U+F020.

/** Adobe's Symbol encoding, from the codes 0x20 and 0xA0. The pieces of large brackets have no meaning. */
const SYMBOL = [
  ' !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼',
  '€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…  ↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑           〉∫',
];
const WINGDINGS: Record<number, string> = {
  108: '•',
  110: '•',
  111: '☐',
  113: '•',
  117: '•',
  118: '•',
  120: '☒',
  159: '•',
  167: '•',
  168: '☐',
  216: '•',
  224: '→',
  232: '→',
  251: '✗',
  252: '✓',
  253: '☒',
  254: '☑',
};

/** The sign for a code from 0x20 to 0xFF. A font without a name that tells is taken for either. */
export function symbolOf(code: number, font: string): string {
  const symbol = (code < 0xa0 ? SYMBOL[0][code - 0x20] : SYMBOL[1][code - 0xa0]) ?? '';
  if (/^(?:\w+\+)?Symbol/i.test(font)) return symbol;
  return WINGDINGS[code] ?? (/dings/i.test(font) ? '' : symbol);
}

export const withSymbols = (text: string, font = ''): string =>
  text.replace(/[\uF020-\uF0FF]/g, (sign) => symbolOf(sign.charCodeAt(0) - 0xf000, font));

export const isSymbolFont = (font = ''): boolean => /^(?:Symbol|Wingdings)$/i.test(font);

/** Text in a font for which `isSymbolFont` holds. Its letters are signs: "m" is μ. */
export function inSymbolFont(text: string, font: string): string {
  return text.replace(/[!-\xFF\uF021-\uF0FF]/g, (sign) => symbolOf(sign.charCodeAt(0) & 0xff, font) || '\uFFFD');
}
