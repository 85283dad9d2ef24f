import type { Command } from '../command.ts';
import { funnelLines } from '../funnel.ts';
import { countTable, shortPath } from '../terminal.ts';

export const status: Command = {
  name: 'status',
  summary: "Show the corpus's totals. It works while a run is going",
  groups: ['cluster'],
  example: 'corpusmill status --json',
  async run({ session }) {
    const result = await (await import('../../upkeep/inspect.ts')).status(
      session.corpus,
      session.options.database as string | undefined,
    );
    const totals = countTable([
      ['Completed runs', result.runs],
      ['Hosts', result.hosts],
      ['Requests for pages', result.attempts],
      ['Links to other sites', result.offsite_links],
      ...Object.entries(result.pages).map(([name, count]): [string, number] => [`Pages ${name}`, count]),
      ['Queued now', result.queued],
    ]);
    const last = result.export ? ['The last export:', ...funnelLines(result.export)] : ['Nothing is exported yet.'];
    return { result, lines: [`Corpus ${shortPath(result.corpus)}`, ...totals, '', ...last] };
  },
};
