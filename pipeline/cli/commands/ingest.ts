import { readableFiles } from '../../crawl/ingest/containers.ts';
import type { Command } from '../command.ts';
import { runOutput } from '../funnel.ts';

export const ingest: Command = {
  name: 'ingest',
  summary: `Add folders and ${readableFiles()} files, then run the later stages`,
  operands: { name: 'PATH', least: 1, most: Number.POSITIVE_INFINITY },
  groups: ['config', 'size', 'sources', 'extract', 'chunks', 'stages', 'plugins', 'cluster'],
  example: 'corpusmill ingest papers/ dump.jsonl.gz --exclude "draft-*"',
  async run({ operands, session }) {
    const { runPipeline } = await import('../../run.ts');
    return runOutput(await runPipeline({ ...session, command: 'ingest', paths: operands }));
  },
};
