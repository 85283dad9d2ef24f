// Scores titles, authors and dates on the labelled sets, as their scorer does: tsx train/metadata.ts [FOLDER]
import { sha256 } from '../pipeline/corpus/records/document.ts';
import { parseHtml } from '../pipeline/extract/html/parse.ts';
import { readMetadata } from '../pipeline/extract/metadata/index.ts';
import { type LabelledPage, readSets } from './sets.ts';

const FIELDS = ['title', 'author', 'date'] as const;
type Field = (typeof FIELDS)[number];
type Labels = Partial<Record<Field, string | null>>;

const labelsOf = ({ truth }: LabelledPage): Labels => truth as Labels;

function comparable(field: Field, value: string | null | undefined): string {
  if (field === 'date') return value?.slice(0, 10) ?? '';
  return (
    value
      ?.toLowerCase()
      .match(/[\p{L}\p{N}_]+/gu)
      ?.join(' ') ?? ''
  );
}

/** Rules are written while looking at one half of the hosts only, so the other half says how well they carry over. */
function isHeldOut(url: string): boolean {
  return Number.parseInt(sha256(new URL(url).hostname.replace(/^www\./, ''))[0], 16) % 2 === 1;
}

function judge(page: LabelledPage, stripped: boolean) {
  const html = stripped ? page.html().replace(/<(script|style)\b.*?<\/\1>/gis, '') : page.html();
  const { title, author, published } = readMetadata(parseHtml(html), page.truth.url);
  return { heldOut: isHeldOut(page.truth.url), wanted: labelsOf(page), found: { title, author, date: published } };
}

function accuracy(results: ReturnType<typeof judge>[], field: Field): string {
  const labelled = results.filter(({ wanted }) => wanted[field]);
  const right = labelled.filter(
    ({ wanted, found }) => comparable(field, wanted[field]) === comparable(field, found[field]),
  );
  return `${field} ${(right.length / labelled.length).toFixed(3)} of ${labelled.length}`;
}

const folder = process.argv[2] ?? '../shared/eval';
const pages = (await readSets(folder)).filter((page) => FIELDS.some((field) => labelsOf(page)[field]));
if (pages.length === 0) {
  console.error(`No set in ${folder} has title, author or date labels. Name the folder that holds the sets.`);
  process.exit(2);
}
for (const set of new Set(pages.map((page) => page.set))) {
  for (const stripped of [false, true]) {
    console.log(`${set}, ${stripped ? 'without scripts and styles' : 'as stored'}`);
    const results = pages.filter((page) => page.set === set).map((page) => judge(page, stripped));
    const parts = {
      development: results.filter(({ heldOut }) => !heldOut),
      'held out': results.filter(({ heldOut }) => heldOut),
      all: results,
    };
    for (const [name, part] of Object.entries(parts)) {
      console.log(`  ${name.padEnd(13)}${FIELDS.map((field) => accuracy(part, field)).join('   ')}`);
    }
  }
}
