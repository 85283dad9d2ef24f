// Fits the weights of title candidates, and scores titles, authors and dates on the labelled sets as their scorer does:
// tsx train/metadata.ts [FOLDER]
import { writeFileSync } from 'node:fs';
import { sha256 } from '../pipeline/corpus/records/document.ts';
import { parseHtml } from '../pipeline/extract/html/parse.ts';
import { readMetadata } from '../pipeline/extract/metadata/index.ts';
import { sourcesOf } from '../pipeline/extract/metadata/sources.ts';
import { scoreOf, titleChoices } from '../pipeline/extract/metadata/title/index.ts';
import { fitTitles } from './fit-titles.ts';
import { foldOf } from './samples.ts';
import { type LabelledPage, readSets } from './sets.ts';

const FOLDS = 5;
const BY_RULES = ['author', 'date'] as const;
const FIELDS = ['title', ...BY_RULES] as const;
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
  const { author, published } = readMetadata(parseHtml(html), page.truth.url);
  return { heldOut: isHeldOut(page.truth.url), wanted: labelsOf(page), found: { author, date: published } };
}

function accuracy(results: ReturnType<typeof judge>[], field: (typeof BY_RULES)[number]): string {
  const labelled = results.filter(({ wanted }) => wanted[field]);
  const right = labelled.filter(
    ({ wanted, found }) => comparable(field, wanted[field]) === comparable(field, found[field]),
  );
  return `${field} ${(right.length / labelled.length).toFixed(3)} of ${labelled.length}`;
}

function titleSampleOf(page: LabelledPage) {
  const { candidates, features } = titleChoices(sourcesOf(parseHtml(page.html()), page.truth.url));
  const wanted = comparable('title', labelsOf(page).title);
  const right = candidates.findIndex(({ title }) => comparable('title', title) === wanted);
  return { set: page.set, fold: foldOf(page.site, FOLDS, 'score'), features, right };
}

const folder = process.argv[2] ?? '../shared/eval';
const pages = (await readSets(folder)).filter((page) => FIELDS.some((field) => labelsOf(page)[field]));
if (pages.length === 0) {
  console.error(`No set in ${folder} has title, author or date labels. Name the folder that holds the sets.`);
  process.exit(2);
}
const samples = pages.filter((page) => labelsOf(page).title).map(titleSampleOf);
const weightsFile = new URL('../pipeline/extract/metadata/title/weights.json', import.meta.url);
if (samples.length > 0) writeFileSync(weightsFile, `${JSON.stringify(fitTitles(samples), null, 1)}\n`);
const fitted = Array.from({ length: FOLDS }, (_, fold) => fitTitles(samples.filter((sample) => sample.fold !== fold)));
for (const set of new Set(pages.map((page) => page.set))) {
  const own = samples.filter((sample) => sample.set === set);
  const hits = own.filter(({ features, right, fold }) => {
    const scores = features.map((each) => scoreOf(each, fitted[fold]));
    return right >= 0 && scores.indexOf(Math.max(...scores)) === right;
  });
  console.log(`${set}, cross-validated: title ${(hits.length / own.length).toFixed(3)} of ${own.length}`);
  for (const stripped of [false, true]) {
    console.log(`${set}, ${stripped ? 'without scripts and styles' : 'as stored'}`);
    const results = pages.filter((page) => page.set === set).map((page) => judge(page, stripped));
    const parts = {
      development: results.filter(({ heldOut }) => !heldOut),
      'held out': results.filter(({ heldOut }) => heldOut),
      all: results,
    };
    for (const [name, part] of Object.entries(parts)) {
      console.log(`  ${name.padEnd(13)}${BY_RULES.map((field) => accuracy(part, field)).join('   ')}`);
    }
  }
}
