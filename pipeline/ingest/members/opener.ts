import type { Unpacked } from '../../corpus/records/attachments.ts';
import type { Run } from '../../corpus/run/context.ts';
import { globMatcher } from '../../corpus/urls/globs.ts';
import { Converters } from '../../engine/converters/index.ts';
import type { Opener } from './index.ts';
import { Spool } from './spool.ts';

/** It starts no process and makes no folder until a file needs one. */
export function openerFor(
  { layout, options, signal }: Run,
  isErased: Opener['isErased'],
): Opener & { close(): Promise<unknown> } {
  const converters = new Converters();
  const spool = new Spool(layout.cache);
  const matching = globMatcher(options.prune);
  return {
    spool,
    isErased,
    unpack: (job) => converters.convert<Unpacked>(job, signal),
    prunedBy: (url) => (options.prune.length > 0 ? matching(url) : undefined),
    close: () => Promise.all([converters.close(), spool.close()]),
  };
}
