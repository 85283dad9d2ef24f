// Cuts a style sheet into its rules, in one pass.

export interface CssRule {
  selectors: string;
  declarations: string;
}

const COMMENT = /\/\*[\s\S]*?(?:\*\/|$)|<!--|-->/g;
/** A brace in a string opens nothing. */
const BRACE = /[{}]|"[^"\n]{0,200}"|'[^'\n]{0,200}'/g;
/** The groups whose rules hold on any screen. */
const UNCONDITIONAL = /^@(?:layer\b|supports\s+(?!not)|media\s+(?:only\s+)?(?:screen|all)\s*(?:,|$))/i;

export const isForScreens = (media = ''): boolean => media.trim() === '' || UNCONDITIONAL.test(`@media ${media}`);

/** The rules that hold on any screen. Those that are nested in another rule, or have one in them, are passed over. */
export function cssRules(sheet: string): CssRule[] {
  const css = sheet.replace(COMMENT, ' ');
  const rules: CssRule[] = [];
  /** For each open brace, whether the rules within it hold. */
  const holds: boolean[] = [];
  let selectors: string | null = null;
  let from = 0;
  for (BRACE.lastIndex = 0; BRACE.test(css); ) {
    const index = BRACE.lastIndex - 1;
    const brace = css[index];
    if (brace !== '{' && brace !== '}') continue;
    const text = css.slice(from, index);
    from = index + 1;
    if (brace === '{') {
      const prelude = text.slice(text.lastIndexOf(';') + 1).trim();
      const isInForce = holds.at(-1) ?? true;
      holds.push(isInForce && UNCONDITIONAL.test(prelude));
      selectors = isInForce && !prelude.startsWith('@') ? prelude : null;
    } else {
      holds.pop();
      if (selectors) rules.push({ selectors, declarations: text });
      selectors = null;
    }
  }
  return rules;
}
