import { dirname } from 'node:path';
import type { Manifest } from '../corpus/records/manifest.ts';
import { MAX_URL_LENGTH } from '../corpus/urls/normalize.ts';
import { rowMediaType, valuesAt } from '../rows/columns.ts';
import { exportAt } from '../rows/folders.ts';
import { unreadable } from '../rows/format.ts';
import { readTexts, rowFormatOf } from '../rows/index.ts';
import { Provenance } from '../rows/provenance.ts';
import { hasGarbledRows } from './encoding.ts';
import type { IngestRules, Item, SourceFile } from './item.ts';
import { rankOf } from './rivals.ts';

/** A page for each row of a data set. */
export async function* readRowsFile(file: SourceFile, rules: IngestRules): AsyncGenerator<Item> {
  const { maxBytes, columns = {}, warn, signal } = rules;
  const headers = { 'content-type': rowMediaType(columns) };
  const unseen = new Set(Object.values(columns).flat());
  let manifest: Promise<Manifest | undefined> | undefined;
  /** An export has an empty list also where nothing was known. Only its manifest says whether that was ever so. */
  const isVouchedFor = async (): Promise<boolean> => {
    manifest ??= exportAt(dirname(file.path)).then((found) => found?.manifest);
    const { format = 0, opt_outs_unknown } = (await manifest) ?? {};
    return format >= 2 && !opt_outs_unknown;
  };
  let isEmpty = true;
  let unreadDate: string | undefined;
  const encoding =
    rules.encoding && rowFormatOf(file.path)?.isText && (await hasGarbledRows(file.path)) ? rules.encoding : undefined;
  for await (const batch of readTexts(file.path, { maxBytes, columns, encoding, signal })) {
    for (const found of batch) {
      isEmpty = false;
      const place = found.place.replace(' ', '=');
      if ('failure' in found) {
        yield { url: `${file.url}?${place}`, failure: found.failure, breaksOff: found.breaksOff };
        continue;
      }
      const { row, text } = found;
      for (const path of unseen) if (valuesAt(row.values, path).length > 0) unseen.delete(path);
      const provenance = new Provenance(row);
      const { own, nested } = provenance.urls(file.url, text);
      const url = nested && nested.length <= MAX_URL_LENGTH ? nested : own;
      if (url.length > MAX_URL_LENGTH) {
        const detail = `${found.place}: over the limit of ${MAX_URL_LENGTH} characters a URL`;
        yield { url: `${file.url}?${place}`, failure: { reason: 'too-large', detail } };
        continue;
      }
      unreadDate ??= provenance.unreadDate && `${JSON.stringify(provenance.unreadDate.slice(0, 40))} in ${found.place}`;
      const fetchedAt = provenance.fetchedAt ?? undefined;
      yield {
        url,
        formerUrl: url === own ? undefined : own,
        place,
        rank: rankOf('page', fetchedAt),
        statesOptOuts: provenance.optOuts !== null && (!('warc_record_id' in row.values) || (await isVouchedFor())),
        kind: 'row',
        headers,
        body: row.bytes ?? Buffer.from(row.json),
        status: null,
        fetchedAt,
      };
    }
  }
  if (unreadDate)
    warn?.(
      'source-unread',
      `${file.path} has dates that are no sure day, such as ${unreadDate}. They stay in extra alone: write them as YYYY-MM-DD.`,
    );
  if (isEmpty) yield { url: file.url, ...unreadable('it has no rows') };
  else
    for (const path of unseen) warn?.('source-unread', `No row of ${file.path} has "${path}", which --column names.`);
}
