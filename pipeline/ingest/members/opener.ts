import type { Unpacked } from '../../corpus/records/attachments.ts';
import type { CrawlRun } from '../../crawl/context.ts';
import { Converters } from '../../engine/converters/index.ts';
import type { Opener } from './index.ts';
import { Spool } from './spool.ts';

/** It starts no process and makes no folder until a file needs one. */
export function openerFor(
  { layout, sites, signal }: CrawlRun,
  isErased: Opener['isErased'],
): Opener & { close(): Promise<unknown> } {
  const converters = new Converters();
  const spool = new Spool(layout.cache);
  return {
    spool,
    isErased,
    unpack: (job) => converters.convert<Unpacked>(job, signal),
    prunedBy: sites.globMatcher('prune'),
    close: () => Promise.all([converters.close(), spool.close()]),
  };
}
