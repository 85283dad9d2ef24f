// The stage `export`. Every sink follows the change log.

import type { CatalogRun } from '../catalog/catalog.ts';
import type { Problem } from '../corpus/run/problems.ts';
import { changeFiles } from './changes/files.ts';
import { dataset } from './dataset.ts';
import { dropped } from './dropped.ts';
import { markdownFiles } from './markdown/index.ts';
import { report } from './report/index.ts';
import { type Delivered, deliver, type Sink } from './sink.ts';

/** They run side by side. One that must follow those before it waits for its `earlier`. */
const SINKS: Sink[] = [dataset, changeFiles, dropped, report, markdownFiles];

/** `others` are the sinks that lie outside this folder. */
export async function exportCorpus(run: CatalogRun, problems: Problem[], others: Sink[]): Promise<Delivered> {
  const running: Promise<Delivered | undefined>[] = [];
  const gathered = async (): Promise<Delivered> => Object.assign({}, ...(await Promise.all(running)));
  for (const sink of [...SINKS, ...others]) running.push(deliver(run, sink, gathered(), problems));
  // None may still be writing when a failure is thrown.
  await Promise.allSettled(running);
  return gathered();
}
