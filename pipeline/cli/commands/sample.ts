import { UsageError } from '../../corpus/errors.ts';
import type { Options } from '../../options/declarations.ts';
import type { Sampled } from '../../upkeep/sample.ts';
import type { Command } from '../command.ts';
import { formatCounted } from '../terminal.ts';

const LIMIT = { usual: 10, most: 10_000 };
const SHOWN_CHARACTERS = 2000;
const WIDTH = 100;

/** Fills lines with items, which are never cut. */
function filled(items: string[]): string[] {
  const lines: string[] = [];
  for (const item of items) {
    if (lines.length > 0 && lines[lines.length - 1].length + item.length < WIDTH)
      lines[lines.length - 1] += `  ${item}`;
    else lines.push(item);
  }
  return lines;
}

/** Each line stands behind a bar, so that none can pass for one of ours. */
function textLines(text: string | null): string[] {
  if (text === null) return ['  The corpus holds no text of it.'];
  const start = text.slice(0, SHOWN_CHARACTERS).replace(/[\ud800-\udbff]$/, '');
  const lines = start.split(/\r\n|[\n\u2028\u2029]/).map((line) => `  | ${line}`.trimEnd());
  const left = text.length - start.length;
  return left > 0 ? [...lines, `  … and ${formatCounted(left, 'more character')}, which --json gives.`] : lines;
}

function linesOf(page: Sampled, at: number): string[] {
  const { reason, detail, language, language_score } = page;
  const scores = filled(Object.entries(page.scores).map((pair) => pair.join('=')));
  const rows = [
    ['Dropped', reason && `${reason}${detail ? ` (${detail})` : ''}`],
    ['Kept copy', page.duplicate_of],
    ['Source', page.source],
    ['Split', page.split],
    ['Title', page.title],
    ['Language', language && `${language}${language_score === null ? '' : `, language_score=${language_score}`}`],
    ['Flags', page.quality_flags.join(', ')],
    ...scores.map((line, row) => [row === 0 ? 'Scores' : '', line]),
  ];
  const fields = rows.flatMap(([label, value]) => (value ? `  ${label?.padEnd(10)} ${value}` : []));
  const head = [`${at + 1}. ${page.url}`, ...fields].map((line) => line.replace(/[\n\u2028\u2029]/g, ' '));
  return [...(at > 0 ? [''] : []), ...head, ...textLines(page.text)];
}

export const sample: Command = {
  name: 'sample',
  summary: 'Print documents drawn at random, kept or dropped, with their scores. It works while a run is going',
  groups: ['sample'],
  own: {
    limit: { help: `Print this many, up to ${LIMIT.most}`, default: LIMIT.usual },
    source: { help: 'Draw only from this source' },
  },
  example: 'corpusmill sample --reason quality --limit 5',
  async run({ flags: { reason, draw = 1 }, session }) {
    const { limit = LIMIT.usual, source } = session.options as Partial<Options>;
    if (limit < 1 || limit > LIMIT.most)
      throw new UsageError(`--limit needs a whole number from 1 to ${LIMIT.most}, not "${limit}".`);
    const { sample: drawFrom, choicesIn } = await import('../../upkeep/sample.ts');
    const documents = await drawFrom(session.corpus, { limit, seed: draw, reason, source });
    if (documents.length > 0) return { result: { documents }, lines: documents.flatMap(linesOf) };
    const { reasons, sources } = choicesIn(session.corpus);
    const lines = [
      `No page${source ? ` of the source ${source}` : ''} is ${reason ? `dropped as ${reason}` : 'exported'}.`,
      `Reasons in this corpus: ${reasons.join(', ') || 'none'}.`,
      ...(source ? [`Sources: ${sources.join(', ') || 'none'}.`] : []),
    ];
    return { result: { documents }, lines };
  },
};
