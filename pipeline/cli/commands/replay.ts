import type { Command } from '../command.ts';
import { runOutput } from '../funnel.ts';

/** Stages skip what is up to date, so these differ only in name: each redoes whatever its flags have outdated. */
function replay(name: string, summary: string, flags: string): Command {
  return {
    name,
    summary: `${summary}, and the stages after it, offline`,
    groups: ['config', 'extract', 'chunks', 'embed', 'stages', 'training', 'plugins', 'cluster'],
    example: `corpusmill ${name} ${flags}`,
    async run({ session }) {
      const { runPipeline } = await import('../../run.ts');
      return runOutput(await runPipeline({ ...session, command: 'replay' }));
    },
  };
}

export const replays: Command[] = [
  replay('extract', 'Replay the extraction of text from raw/', '--extractors readability,rules'),
  replay('filter', 'Replay the choice of documents', '--language en --purpose train'),
  replay('dedup', 'Replay the search for duplicates', '--threshold 0.9'),
  {
    ...replay('export', '', '--format jsonl,parquet'),
    summary: 'Write the export again where it is out of date, offline',
  },
];
