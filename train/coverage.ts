// Fits the check of extraction, and says how well the flag `partial` marks the pages that lose text. Each page is
// extracted by a block model, and judged by a check, that never saw its site.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { evidenceOf } from '../pipeline/extract/check/evidence.ts';
import { coverageOf } from '../pipeline/extract/check/index.ts';
import { suggestSelector } from '../pipeline/extract/check/suggest.ts';
import { chooseByModel, scoreBlocks } from '../pipeline/extract/html/blocks/index.ts';
import type { Model } from '../pipeline/extract/html/blocks/model.ts';
import { loadModel, storeModel } from '../pipeline/extract/html/blocks/weights.ts';
import { extractHtml, runChain } from '../pipeline/extract/html/chain.ts';
import type { Extractor } from '../pipeline/extract/html/extractors/extractor.ts';
import { EXTRACTORS } from '../pipeline/extract/html/extractors/index.ts';
import { pageBlocks } from '../pipeline/extract/html/page-blocks.ts';
import { parseHtml } from '../pipeline/extract/html/parse.ts';
import { scriptSignOf } from '../pipeline/extract/html/script-signs.ts';
import { fitModel } from './fit.ts';
import { type Case, fitCheck, isFlagged, LOSSY, WHOLE } from './fit-coverage.ts';
import { foldOf, type Sample, sampleOf } from './samples.ts';
import { type Overlap, overlapOf } from './scores.ts';
import { type LabelledPage, readSets } from './sets.ts';

const USAGE = 'usage: npm run train:coverage -- [FOLDER] [--models FOLDER] [--out FILE]';
const FOLDS = 5;
const MIN_LENGTH = 200;
const inProject = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    /** Keeps the block model of each fold, which is most of the work, for the next run. */
    models: { type: 'string' },
    out: { type: 'string', default: inProject('pipeline/extract/check/weights.json') },
  },
});
const pages = await readSets(positionals[0] ?? inProject('../shared/eval'));
if (!pages.some(({ truth }) => truth.text)) {
  console.error(`No pages with labelled texts: a set is a subfolder with truth.jsonl.gz and *.warc.gz.\n${USAGE}`);
  process.exit(2);
}

let samples: Sample[] | undefined;

function blockModel(fold: number): Model {
  const path = values.models && join(values.models, `fold-${fold}.json`);
  if (path && existsSync(path)) return loadModel(JSON.parse(readFileSync(path, 'utf8')));
  samples ??= pages.map(sampleOf);
  const stored = storeModel(fitModel(samples.filter(({ site }) => foldOf(site, FOLDS, 'score') !== fold)));
  if (path) writeFileSync(path, JSON.stringify(stored));
  return loadModel(stored);
}

interface Tried extends Case {
  fold: number;
  labelled: LabelledPage;
  overlap: Overlap;
  select: string;
}

async function tryPage(labelled: LabelledPage, fold: number, model: Model): Promise<Tried> {
  const chain = EXTRACTORS.map(
    (own): Extractor => (own.name === 'blocks' ? { ...own, choose: async (page) => chooseByModel(page, model) } : own),
  );
  const html = labelled.html();
  const page = pageBlocks(parseHtml(html));
  const { text, blocks } = await runChain(page, labelled.truth.url, chain, MIN_LENGTH);
  const scored = page.scored ?? scoreBlocks(page, model);
  const { kept, missed, ...evidence } = evidenceOf(scored, blocks);
  const sign = scriptSignOf(page.tree, html, text.length)?.kind;
  const overlap = overlapOf(text, labelled.truth);
  return {
    ...evidence,
    recall: overlap.hits / overlap.wanted,
    needsScripts: sign === 'shell' || sign === 'gap',
    fold,
    labelled,
    overlap,
    select: suggestSelector(scored, kept, missed),
  };
}

if (values.models) mkdirSync(values.models, { recursive: true });
const cases: Tried[] = [];
for (let fold = 0; fold < FOLDS; fold++) {
  const model = blockModel(fold);
  for (const page of pages)
    if (page.truth.text && foldOf(page.site, FOLDS, 'score') === fold) cases.push(await tryPage(page, fold, model));
  console.error(`Extracted fold ${fold + 1} of ${FOLDS}`);
}
const shipped = fitCheck(cases);
writeFileSync(values.out, `{\n  "weights": [${shipped.weights.join(', ')}],\n  "bar": ${shipped.bar}\n}\n`);
console.error(`Wrote ${values.out}`);

const checks = Array.from({ length: FOLDS }, (_, fold) => fitCheck(cases.filter((own) => own.fold !== fold)));
const flagged = cases.filter((own) => isFlagged(own, checks[own.fold]));
const mean = (numbers: number[]): string => (numbers.reduce((a, b) => a + b, 0) / numbers.length).toFixed(3);
const bands: [string, (own: Case) => boolean][] = [
  [`under ${LOSSY}`, ({ recall }) => recall < LOSSY],
  ['between', ({ recall }) => recall >= LOSSY && recall <= WHOLE],
  [`over ${WHOLE}`, ({ recall }) => recall > WHOLE],
];
for (const [name, isIn] of bands) {
  const [all, marked] = [cases.filter(isIn), flagged.filter(isIn)];
  const coverage = mean(all.map((own) => coverageOf(own, checks[own.fold].weights)));
  console.log(
    `Recall ${name}: ${marked.length} of ${all.length} flagged (${((100 * marked.length) / all.length).toFixed(1)}%), ` +
      `${marked.filter((own) => own.needsScripts).length} of them for scripts. Mean coverage ${coverage}.`,
  );
}

const advised = flagged.filter(({ recall, needsScripts }) => recall < LOSSY && !needsScripts);
const after: Overlap[] = [];
for (const { labelled, select } of advised) {
  const options = { extractors: ['blocks'], minLength: MIN_LENGTH } as const;
  const { text } = await extractHtml(labelled.html(), labelled.truth.url, { ...options, select: [[select]] });
  after.push(overlapOf(text, labelled.truth));
}
const change = (of: 'wanted' | 'got'): string =>
  [advised.map(({ overlap }) => overlap), after]
    .map((overlaps) => mean(overlaps.map((overlap) => overlap.hits / (overlap[of] || 1))))
    .join(' to ');
console.log(
  `On the ${advised.length} under ${LOSSY} that get a --select, it takes recall from ${change('wanted')}, and precision from ${change('got')}.`,
);
