import { counted } from '../corpus/counted.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Notify } from '../corpus/run/notices.ts';
import type { Item } from './item.ts';
import type { Claim } from './rivals.ts';

const NAMED_FILES = 3;

/** What an ingest left out, gathered into a few notices. */
export class Troubles {
  readonly #refused: string[] = [];
  readonly #bad = { count: 0, example: '' };
  readonly #repeated = { count: 0, example: '' };

  refused(path: string, cause: string): void {
    this.#refused.push(`${path} was not read: ${cause}.`);
  }

  /** One that is only too large gets that notice, from size-limits.ts. */
  badRow(file: string, { reason, detail }: Failure): void {
    if (reason === 'too-large') return;
    if (this.#bad.count++ === 0) this.#bad.example = `${file.replace(/^file:/, '')}, ${detail}`;
  }

  /** An archive is expected to have a URL more than once. Rows that do may well be meant as documents of their own. */
  superseded({ url, place }: Claim, rival: Item): void {
    if (!('kind' in rival) || rival.kind !== 'row' || place.startsWith('offset=')) return;
    if (this.#repeated.count++ === 0) this.#repeated.example = url;
  }

  tell(notice: Notify): void {
    const more = this.#refused.length - NAMED_FILES;
    const bad = this.#bad;
    const repeated = this.#repeated;
    for (const message of this.#refused.slice(0, NAMED_FILES)) notice('source-unread', message);
    if (more > 0)
      notice('source-unread', `${counted(more, 'more file')} could not be read either. dropped.jsonl says why.`);
    if (bad.count > 0)
      notice('source-unread', `${bad.count} of the rows or records could not be read, as in ${bad.example}.`);
    if (repeated.count > 0)
      notice(
        'rows-superseded',
        `${counted(repeated.count, 'row')} gave way to a later one with the same URL or id, such as ${repeated.example}. ` +
          'To keep them all, name the columns that tell them apart: --column url= --column id=NAME,NAME.',
      );
  }
}
