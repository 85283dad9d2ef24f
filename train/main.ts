import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { storeModel } from '../pipeline/extract/html/blocks/weights.ts';
import { fitModel } from './fit.ts';
import { sampleOf } from './samples.ts';
import { readSets } from './sets.ts';
import { collapseTable, crossValidate, type Prediction, scoreTable } from './validate.ts';

const USAGE = 'usage: npm run train -- [FOLDER] [--folds N] [--disguises] [--predictions FOLDER] [--out FILE]';
const inProject = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function refuse(message: string): never {
  console.error(`${message}\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        folds: { type: 'string', default: '5' },
        disguises: { type: 'boolean', default: false },
        predictions: { type: 'string' },
        out: { type: 'string', default: inProject('pipeline/extract/html/blocks/weights.json') },
      },
    });
  } catch (error) {
    return refuse((error as Error).message);
  }
}

const { values, positionals } = readArguments();
const folder = positionals[0] ?? inProject('../shared/eval');
const folds = Number(values.folds);
if (!Number.isInteger(folds) || folds < 0 || folds === 1) refuse('--folds must be 2 or more, or 0 to skip scoring.');

const pages = await readSets(folder);
if (pages.length === 0)
  refuse(`No labelled pages in ${folder}: a set is a subfolder with truth.jsonl.gz and *.warc.gz.`);
console.error(`Fitting the model to ${pages.length} pages…`);
const samples = pages.map(sampleOf);
writeFileSync(values.out, `${JSON.stringify(storeModel(fitModel(samples)), null, 1)}\n`);
console.error(`Wrote ${values.out}`);

const predictions: Prediction[] = [];
for await (const fold of crossValidate(pages, samples, folds, values.disguises)) {
  predictions.push(...fold);
  console.error(`Cross-validated ${predictions.length} of ${pages.length} pages`);
}
if (folds > 0) console.log(`${scoreTable(predictions)}\n${collapseTable(predictions)}`);
if (values.predictions !== undefined) {
  mkdirSync(values.predictions, { recursive: true });
  for (const field of ['text', 'strippedText'] as const) {
    const lines = predictions.map((prediction) =>
      JSON.stringify({ url: prediction.page.truth.url, text: prediction[field] }),
    );
    writeFileSync(
      join(values.predictions, field === 'text' ? 'pages.jsonl' : 'stripped.jsonl'),
      `${lines.join('\n')}\n`,
    );
  }
}
