// Fits the model of PDF headings, and prints how it does on documents that it has not seen.

import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { convertedHtmlContent } from '../pipeline/extract/converted-html.ts';
import { headingCandidates } from '../pipeline/extract/pdf/heading-model/features.ts';
import type { Weights } from '../pipeline/extract/pdf/heading-model/index.ts';
import { headingLevels } from '../pipeline/extract/pdf/headings.ts';
import { htmlOf } from '../pipeline/extract/pdf/html.ts';
import { fitHeadings, type HeadingSample } from './fit-headings.ts';
import { type LabelledPdf, readManual, readPages } from './heading-sets.ts';

const USAGE = 'usage: npm run train:headings -- FOLDER [MANUAL.pdf...] [--predictions FILE]';
const FOLDS = 10;
/** A manual has few styles, so all its paragraphs weigh no more than this many of the labelled pages'. */
const MANUAL_WEIGHT = 25;
/** A heading that is missed puts a section under the wrong one, which is worse than a line taken for a heading. */
const HEADING_WEIGHT = 2;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { predictions: { type: 'string' } } });
const [folder, ...files] = positionals;
if (!folder) {
  console.error(USAGE);
  process.exit(2);
}
const pages = await readPages(folder);
const manuals: LabelledPdf[] = [];
for (const file of files) manuals.push(await readManual(file));

function samplesOf(pdf: LabelledPdf): HeadingSample[] {
  const isManual = manuals.includes(pdf);
  const samples = [...headingCandidates(pdf.paragraphs, pdf.body)]
    .map(([paragraph, features]) => ({ features, isHeading: pdf.headings.has(paragraph) }))
    // An outline leaves out minor headings, so it proves nothing against large or bold type.
    .filter(({ features, isHeading }) => !isManual || isHeading || !(features.larger || features.bold));
  const share = isManual ? Math.min(1, MANUAL_WEIGHT / samples.length) : 1;
  return samples.map((sample) => ({ ...sample, weight: share * (sample.isHeading ? HEADING_WEIGHT : 1) }));
}

const all = [...pages, ...manuals];
const samples = all.map(samplesOf);
const out = new URL('../pipeline/extract/pdf/heading-model/weights.json', import.meta.url);
writeFileSync(out, `${JSON.stringify(fitHeadings(samples.flat()), null, 1)}\n`);

const sources = [...new Set(all.map(({ source }) => source))];
const foldOf = ({ source }: LabelledPdf): number => sources.indexOf(source) % FOLDS;
const models: Weights[] = Array.from({ length: FOLDS }, (_, fold) =>
  fitHeadings(samples.filter((_, at) => foldOf(all[at]) !== fold).flat()),
);
const levelsOf = (pdf: LabelledPdf) => headingLevels(pdf.paragraphs, pdf.body, models[foldOf(pdf)]);

console.log(`Cross-validated in ${FOLDS} folds of ${sources.length} sources:`);
for (const [name, pdfs] of Object.entries({ pages, manuals })) {
  const verdicts = pdfs.flatMap((pdf) => [...levelsOf(pdf).keys()].map((paragraph) => pdf.headings.has(paragraph)));
  const right = verdicts.filter(Boolean).length;
  const labelled = pdfs.reduce((sum, { headings }) => sum + headings.size, 0);
  console.log(`${pdfs.length} ${name}: ${right} of ${labelled} headings found, and ${verdicts.length - right} others`);
}

if (values.predictions !== undefined) {
  const lines = pages.map((pdf) => {
    const html = htmlOf(pdf.paragraphs, levelsOf(pdf));
    return JSON.stringify({ url: pdf.file, markdown: convertedHtmlContent(html, 'file:///').markdown });
  });
  writeFileSync(values.predictions, `${lines.join('\n')}\n`);
}
