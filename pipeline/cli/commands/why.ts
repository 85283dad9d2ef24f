import type { Explanation } from '../../extract/explain.ts';
import type { PageHistory } from '../../upkeep/inspect.ts';
import type { Command } from '../command.ts';
import { shortfallText } from '../shortfall.ts';

function fateOf({ url, status, reason, detail, exported, id }: PageHistory): string {
  if (status === null && detail) return `a container: ${detail}`;
  if (status === null && !URL.canParse(url)) return "unknown: give a page's whole URL, or the path of an ingested file";
  if (status === null) return 'unknown: no seed names it, and no fetched page links to it within the scope';
  if (exported) return `exported as ${id}${reason ? `, in its last good version (${reason}: ${detail})` : ''}`;
  return reason ? `dropped as ${reason}${detail ? ` (${detail})` : ''}` : 'fetched since the last export';
}

function linesOf(story: PageHistory): string[] {
  const rows = [
    ['Fate', fateOf(story)],
    ['Partial', story.partial && shortfallText(story.partial)],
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

const MAX_PLACE = 28;
const MAX_TEXT = 72;

function clip(text: string, width: number): string {
  const signs = [...text.replace(/\s+/g, ' ').slice(0, 2 * width)];
  return signs.length > width ? `${signs.slice(0, width - 1).join('')}…` : signs.join('');
}

function blockLines({ extractor, blocks }: Explanation): string[] {
  if (blocks === null) return ['', 'No blocks: the corpus holds no HTML of this page.'];
  const row = (kept: string, score: string, place: string, text: string) =>
    `  ${kept.padEnd(4)}  ${score.padStart(5)}  ${clip(place, MAX_PLACE).padEnd(MAX_PLACE)}  ${clip(text, MAX_TEXT)}`;
  return [
    '',
    `${blocks.filter(({ kept }) => kept).length} of ${blocks.length} blocks kept by ${extractor}. ` +
      'To choose otherwise: corpusmill extract --select CSS, or --remove CSS',
    row('', 'Score', 'Element', 'Text'),
    ...blocks.map(({ kept, score, selector, text }) =>
      row(kept ? 'kept' : '-', score?.toFixed(2) ?? '', selector, text),
    ),
  ];
}

export const why: Command = {
  name: 'why',
  summary: "Show one page's history, and why it is or is not in the export",
  operands: { name: 'URL', least: 1, most: 1 },
  groups: ['why', 'cluster'],
  example: 'corpusmill why https://example.com/about --blocks',
  async run({ operands: [url], session }) {
    const story = await (await import('../../upkeep/inspect.ts')).why(
      session.corpus,
      url,
      session.options.database as string | undefined,
    );
    if (!session.options.blocks) return { result: story, lines: linesOf(story) };
    const explanation = await (await import('../../extract/explain.ts')).explainPage(session.corpus, story.url);
    return { result: { ...story, ...explanation }, lines: [...linesOf(story), ...blockLines(explanation)] };
  },
};
