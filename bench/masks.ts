// Lists all that --mask phone,iban,card,secrets takes out of real manuals, which are full of versions, dates and figures.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readDocuments } from '../pipeline/index.ts';
import { maskOf } from '../pipeline/masks/index.ts';
import { MANUALS } from './support/manuals.ts';
import { corpusmill, scratch } from './support/measure.ts';

const folders = MANUALS.map(({ folder }) => join('/usr/share/doc', folder));
if (!folders.every(existsSync)) {
  console.error(
    `First run: apt-get install ${[...new Set(MANUALS.map(({ debianPackage }) => debianPackage))].join(' ')}`,
  );
  process.exit(2);
}
const cwd = scratch();
await corpusmill(['ingest', ...folders, '--format', 'jsonl', '--threshold', '1'], cwd);

const mask = maskOf({ maskPii: false, mask: ['phone', 'iban', 'card', 'secrets'] }) as (text: string) => string;
const total = { documents: 0, characters: 0, numbers: 0, hits: 0 };
for await (const { url, text } of readDocuments(join(cwd, 'corpus'))) {
  total.documents++;
  total.characters += text.length;
  total.numbers += text.match(/\d(?:[ .-]?\d){6,}/g)?.length ?? 0;
  // What lies between the labels is as it was, and so shows where each hit is.
  const [start, ...rest] = mask(text).split(/((?:PHONE|IBAN|CARD|SECRET)_REDACTED)/);
  for (let at = 0, place = start.length; at < rest.length; at += 2) {
    total.hits++;
    const from = Math.max(0, place - 40);
    console.log(`${url.split('/doc/')[1]}: ${rest[at]}: ${JSON.stringify(text.slice(from, from + 90))}`);
    place = text.indexOf(rest[at + 1], place + 1) + rest[at + 1].length;
  }
}
const size = `${total.documents} documents of ${(total.characters / 1e6).toFixed(0)} million characters`;
console.log(`${total.hits} hits in ${size}, which have ${total.numbers} numbers of seven digits or more.`);
