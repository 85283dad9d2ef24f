import { layoutOf } from '../../corpus/files/layout.ts';
import { readableFiles } from '../../ingest/containers.ts';
import type { Command } from '../command.ts';
import { runLine, runOutput } from '../funnel.ts';

export const ingest: Command = {
  name: 'ingest',
  summary: `Add folders and ${readableFiles()} files, then run the later stages`,
  operands: { name: 'PATH', least: 0, most: Number.POSITIVE_INFINITY },
  groups: ['config', 'size', 'sources', 'extract', 'chunks', 'embed', 'stages', 'training', 'plugins', 'cluster'],
  own: { prune: { help: 'Pass over these files and folders' } },
  example: 'corpusmill ingest papers/ dump.jsonl.gz --exclude "draft-*"',
  async run({ operands, session }) {
    const { runPipeline } = await import('../../run.ts');
    const result = await runPipeline({ ...session, command: 'ingest', paths: operands });
    // The funnel counts the whole corpus.
    const { requireConfig } = await import('../../corpus/config.ts');
    const { webSeeds } = await import('../../crawl/seeds/sources.ts');
    const hasPages = webSeeds(requireConfig(layoutOf(result.corpus))).length > 0;
    return runOutput(result, [runLine(result)], [hasPages ? 'URLs, files and rows' : 'Files and rows', 'Read']);
  },
};
