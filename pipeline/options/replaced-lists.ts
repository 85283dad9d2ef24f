import type { Config } from '../corpus/config.ts';
import type { Notify } from '../corpus/run/notices.ts';
import { flagOf, type OptionName } from './declarations.ts';

/** Names what a flag has pushed out of a stored list. What `--unset` takes out was meant to go. */
export function noticeReplacedLists(before: Config, now: Config, unset: readonly OptionName[], warn: Notify): void {
  const compare = (name: OptionName, earlier: unknown, present: unknown, where = ''): void => {
    if (unset.includes(name) || !Array.isArray(earlier) || !Array.isArray(present)) return;
    const kept = new Set(present);
    const left = earlier.filter((value) => !kept.has(value) && !(name === 'format' && value === 'none'));
    if (left.length === 0) return;
    const message = `--${flagOf(name)} replaces the stored list${where}, which no longer has ${left.join(', ')}.`;
    warn('list-replaced', `${message} To add to a list, give all of it.`);
  };
  for (const name of Object.keys(before.options) as OptionName[])
    compare(name, before.options[name], now.options[name]);
  for (const [path, columns] of Object.entries(before.columns))
    compare('column', columns, now.columns[path], ` of ${path}`);
}
