import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Command } from '../command.ts';
import { runOutput } from '../funnel.ts';

export const crawl: Command = {
  name: 'crawl',
  summary: 'Crawl from seeds, then extract, filter, deduplicate and export. Run again, it resumes and adds new seeds',
  operands: { name: 'URL', least: 0, most: Number.POSITIVE_INFINITY },
  groups: [
    'seeds',
    'config',
    'scope',
    'network',
    'render',
    'budget',
    'refresh',
    'size',
    'sources',
    'extract',
    'chunks',
    'embed',
    'stages',
    'training',
    'plugins',
    'cluster',
  ],
  example: 'corpusmill crawl --seeds urls.txt --depth 3',
  async run({ operands, flags, session }) {
    const files = flags.seeds ?? [];
    const seedList = [...files, ...operands].includes('-')
      ? await buffer(addAbortSignal(session.signal, process.stdin))
      : undefined;
    const named = (words: string[]): string[] => words.filter((word) => word !== '-');
    const { runPipeline } = await import('../../run.ts');
    return runOutput(
      await runPipeline({ ...session, command: 'crawl', urls: named(operands), seedFiles: named(files), seedList }),
    );
  },
};
