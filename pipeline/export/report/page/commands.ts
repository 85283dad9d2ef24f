import type { CorpusFlags } from '../data.ts';

/** A text as one word of a POSIX shell. A backslash is set outside the quotes too, since fish reads it inside them. */
export function shellWord(text: string): string {
  return /^[\w/.:@+-]+$/.test(text) ? text : `'${text.replace(/['\\]/g, "'\\$&'")}'`;
}

/** A command such as `corpusmill recrawl --retry-days 0`, with all that it needs in order to run on this corpus. */
export function wholeCommand(command: string, { folder, access, plugins, database }: CorpusFlags): string {
  const name = command.split(' ')[1];
  const fetches = name === 'crawl' || name === 'recrawl';
  const takesPlugins = name !== 'why' && name !== 'search' && !command.includes('--unset plugin');
  return [
    command,
    ...(folder === null ? [] : [`--corpus ${shellWord(folder)}`]),
    ...(fetches ? access.filter((flag) => !command.includes(flag.split(' ')[0])) : []),
    ...(takesPlugins ? Array<string>(plugins).fill('--plugin FILE') : []),
    ...(database && (fetches || name === 'why') ? ['--database URL'] : []),
  ].join(' ');
}

/** A query that starts with a dash must not be taken for a flag, and a search ignores the dash. */
export function searchCommand(query: string, flags: CorpusFlags): string {
  return wholeCommand(`corpusmill search ${shellWord(query.replace(/^[\s-]+/, ''))}`, flags);
}

/** Extracts the corpus again under these values of `--select`. */
export function selectCommand(selects: readonly string[], flags: CorpusFlags): string {
  const words = [...new Set(selects)].map((select) => `--select ${shellWord(select)}`);
  return wholeCommand(`corpusmill extract ${words.join(' ')}`, flags);
}

/** `address` may be any text from a page or a person. One that starts with a dash must not be taken for a flag. */
export function whyCommand(address: string, flags: CorpusFlags): string {
  return wholeCommand(`corpusmill why ${shellWord(address.replace(/^-/, './-'))}`, flags);
}
