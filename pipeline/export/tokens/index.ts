// `--format tokens`: a pair of files for each split. The visits have tokenised the texts, so their ids are only copied.

import type { CatalogRun } from '../../catalog/catalog.ts';
import { stepKey } from '../../corpus/files/cache.ts';
import { sha256 } from '../../corpus/records/document.ts';
import { TOKENS } from '../../corpus/records/manifest.ts';
import { eachUnit } from '../../corpus/run/context.ts';
import type { Built, BuiltFiles } from '../built.ts';
import type { Span } from '../spans.ts';
import type { TokensInput, TokensSummary } from './unit.ts';

export type TokenFiles = Built<TokensSummary>;

/** Writes the pairs that are neither built nor exported yet. An empty split has none: Megatron cannot map an empty file. */
export async function buildTokens(run: CatalogRun, spans: Span[], built: BuiltFiles): Promise<TokenFiles[]> {
  const { counter } = run.options;
  if (!counter?.format) return [];
  const { format } = counter;
  const filled = spans.filter(({ contents }) => contents.documents !== sha256(''));
  const wanted = [...new Set(filled.map(({ split }) => split))].map((split) => {
    const own = filled.filter((span) => span.split === split);
    const contents = own.map(({ contents }) => contents.documents);
    const key = stepKey('shards', stepKey('tokens', stepKey('count', counter.key)), format, contents);
    return { key, split, stem: `${TOKENS}/${split}`, own };
  });
  const due = wanted.filter((pair) => built.lacks(pair));
  await eachUnit(run, 'export', due, ({ key, own }) => {
    const shards = own.map((span) => span.list<number>('current'));
    return run.executor.run('tokens', { key, format, parts: run.catalog.parts(), shards } satisfies TokensInput);
  });
  return wanted.map((pair) => built.locate<TokensSummary>(pair));
}
