import type { Command } from '../command.ts';
import { runOutput } from '../funnel.ts';
import { formatCount } from '../terminal.ts';

export const compact: Command = {
  name: 'compact',
  summary: 'Drop superseded raw records, and what was derived from them',
  groups: ['plugins', 'cluster'],
  example: 'corpusmill compact --corpus /srv/corpus',
  async run({ session }) {
    const result = await (await import('../../upkeep/compact.ts')).compact(session);
    return runOutput(result, [
      `Removed ${formatCount(result.removed_records)} records, ${formatCount(result.freed_bytes)} bytes of raw/.`,
    ]);
  },
};
