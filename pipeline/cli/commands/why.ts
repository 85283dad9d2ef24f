import type { Story } from '../../upkeep/inspect.ts';
import type { Command } from '../command.ts';

function fateOf({ status, reason, detail, exported, id }: Story): string {
  if (status === null) return 'unknown: no seed names it, and no fetched page links to it within the scope';
  if (exported) return `exported as ${id}${reason ? `, in its last good version (${reason}: ${detail})` : ''}`;
  return reason ? `dropped as ${reason}${detail ? ` (${detail})` : ''}` : 'fetched since the last export';
}

function linesOf(story: Story): string[] {
  const rows = [
    ['Fate', fateOf(story)],
    ['Kept copy', story.duplicate_of],
    ['Status', story.status],
    [
      'Found',
      story.depth === null
        ? null
        : story.linked_from
          ? `at depth ${story.depth}, from ${story.linked_from}`
          : 'as a seed or on disk',
    ],
    ...story.attempts.map(({ at, run, method, status, reason, detail, bytes, duration_ms }) => [
      `Run ${run}`,
      `${at}  ${method} ${status ?? '-'}  ${reason ? `${reason}: ${detail}` : `${bytes} bytes`}, ${duration_ms} ms`,
    ]),
  ];
  return [story.url, ...rows.filter(([, text]) => text).map(([label, text]) => `  ${label?.padEnd(10)} ${text}`)];
}

export const why: Command = {
  name: 'why',
  summary: "Show one page's history, and why it is or is not in the export",
  operands: { name: 'URL', least: 1, most: 1 },
  groups: ['why', 'cluster'],
  example: 'corpusmill why https://example.com/about',
  async run({ operands: [url], session }) {
    const result = await (await import('../../upkeep/inspect.ts')).why(session.corpus, url);
    return { result, lines: linesOf(result) };
  },
};
