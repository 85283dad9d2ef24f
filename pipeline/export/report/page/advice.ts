import type { CorpusFlags } from '../data.ts';
import { shellWord, wholeCommand } from './commands.ts';
import { type Child, el } from './dom.ts';

export const WITHHELD_ADVICE =
  'If the site has really changed, `corpusmill recrawl --allow-mass-delete` lets the change through.';

/** A command to copy. One click selects all of it. */
export function command(text: string): HTMLElement {
  return el('code.command', {}, text);
}

/** One of our own sentences, with backticks set as code and each command made whole. `url` is the page that it is about. */
export function advice(sentence: string, flags: CorpusFlags, url?: string): Child[] {
  return sentence.split('`').map((part, at) => {
    if (at % 2 === 0) return part;
    if (!part.startsWith('corpusmill ')) return el('code', {}, part);
    const named = url === undefined ? part : part.replace('why URL', () => `why ${shellWord(url)}`);
    return command(wholeCommand(named, flags));
  });
}
