import type { Command } from '../command.ts';
import { runOutput } from '../funnel.ts';

export const recrawl: Command = {
  name: 'recrawl',
  summary: 'The nightly job: fetch what is due, follow new links, and write what changed',
  groups: [
    'config',
    'schedule',
    'refresh',
    'budget',
    'scope',
    'network',
    'render',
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
  example: 'corpusmill recrawl --corpus /srv/corpus --stale-days 7 --max-time 240',
  async run({ session }) {
    const { runPipeline } = await import('../../run.ts');
    return runOutput(await runPipeline({ ...session, command: 'recrawl' }));
  },
};
