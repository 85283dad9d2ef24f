// From ingest to export: against an earlier release, and at two sizes. Name the parts to run, or none for all.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { prose, textOf, writeRows } from './support/generate.ts';
import { corpusmill, requireEqual, runParts, scratch, show, stagesOf } from './support/measure.ts';
import { BASELINE, baseline } from './support/peers.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { documents: { type: 'string', default: '1000000' } },
});
const documents = Number(values.documents);

interface Kind {
  name: string;
  text(number: number): string;
  /** The share of them that dedup keeps. With 0, it keeps one. */
  kept: number;
}

async function secondsFor({ name, text, kept }: Kind, count: number, release?: string): Promise<number> {
  const folder = scratch();
  await writeRows(join(folder, 'rows.jsonl'), count, text);
  const run = await corpusmill(['ingest', 'rows.jsonl'], folder, release);
  rmSync(folder, { recursive: true });
  show(`${count} ${name}${release ? `, ${BASELINE}` : ''}`, run, stagesOf(run.result));
  requireEqual('Documents exported', run.result.exported, count * kept || 1);
  return run.seconds;
}

async function growth(kind: Kind, count: number, factor: number): Promise<void> {
  const [few, many] = [await secondsFor(kind, count), await secondsFor(kind, count * factor)];
  console.log(`${factor} times as many take ${(many / few).toFixed(2)}× the time.\n`);
}

/** About 400 bytes. Every fifth is the one before it with one more word. */
const shortText = (number: number): string =>
  number % 5 < 4 ? prose(number, 0, 0, 64) : `${shortText(number - 1)} again`;

const PARTS: Record<string, () => Promise<void>> = {
  async baseline() {
    const kind = { name: 'documents', text: textOf, kept: 0.8 };
    const [ours, theirs] = [await secondsFor(kind, documents), await secondsFor(kind, documents, baseline())];
    console.log(`That is ${(ours / theirs).toFixed(2)} of the baseline's time.\n`);
  },
  short: () => growth({ name: 'short ones', text: shortText, kept: 0.8 }, documents, 5),
  copies: () => growth({ name: 'copies', text: () => prose(0), kept: 0 }, documents / 200, 10),
  numbered() {
    const text = (number: number): string => `${prose(0)} Order ${number} is due.`;
    return growth({ name: 'that differ in a number', text, kept: 1 }, documents / 200, 10);
  },
  template() {
    // Two thirds shared: crowded buckets, and no pair near enough to drop.
    const text = (number: number): string => `${prose(0).slice(0, 2000)} ${prose(number + 1).slice(0, 1000)}`;
    return growth({ name: 'of one template', text, kept: 1 }, documents / 200, 10);
  },
};

await runParts(PARTS, positionals);
