// Highlighters colour the lines of a change, and leave their plus and minus to a style sheet.

import type { Element } from './tree.ts';

export type Sign = '+' | '-';

const classOf = (names: string): RegExp => new RegExp(String.raw`(?:^|[\s_-])(?:${names})(?:[_-]line)?(?:\s|$)`, 'i');
const ADDED = classOf('ins|insert|inserted|add|added|addition');
const REMOVED = classOf('del|delete|deleted|deletion|remove|removed');

/** The sign of a line of a listing, if its markup says that it is added or removed. */
export function signOf({ name, attributes }: Element): Sign | null {
  const names = `${name} ${attributes.class ?? ''} ${attributes.other('data-diff') ?? ''}`;
  return ADDED.test(names) ? '+' : REMOVED.test(names) ? '-' : null;
}

/**
 * The source with each line after its sign, or null if the page has written the signs itself. `signs` has them by line
 * number, from 0. A leading minus alone proves nothing in another language, where it may begin an item or an option.
 */
export function withSigns(source: string, signs: Map<number, Sign>, language: string): string | null {
  const lines = source.split('\n');
  const isWritten = [...signs].every(([at, sign]) => lines[at]?.trimStart().startsWith(sign));
  if (isWritten && (/^(diff|patch|$)/.test(language) || [...signs.values()].includes('+'))) return null;
  return lines.map((line, at) => `${signs.get(at) ?? ' '} ${line}`.trimEnd()).join('\n');
}
