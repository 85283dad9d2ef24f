// Converts PDFs to Markdown with LiteParse. Arguments: how many times, and the files.
import { readFileSync } from 'node:fs';
import { LiteParse } from '@llamaindex/liteparse';

const [rounds, ...paths] = process.argv.slice(2);
// Its OCR is on by default, and downloads language data.
const parser = new LiteParse({ ocrEnabled: false, quiet: true, outputFormat: 'markdown' });
let documents = 0;
for (let round = 0; round < Number(rounds); round++)
  for (const path of paths) if ((await parser.parse(readFileSync(path))).text) documents++;
console.log(JSON.stringify({ documents }));
