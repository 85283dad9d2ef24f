import type { Command } from '../command.ts';
import { runOutput } from '../funnel.ts';
import { formatCount } from '../terminal.ts';

export const compact: Command = {
  name: 'compact',
  summary: 'Drop superseded raw records with what was derived from them, and merge small files',
  groups: ['plugins', 'cluster'],
  example: 'corpusmill compact --corpus /srv/corpus',
  async run({ session }) {
    const result = await (await import('../../upkeep/compact.ts')).compact(session);
    return runOutput(result, [
      `Removed ${formatCount(result.removed_records)} records, ${formatCount(result.freed_bytes)} bytes of raw/, and merged ${formatCount(result.merged_segments)} segments into others.`,
    ]);
  },
};
