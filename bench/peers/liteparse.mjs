// Converts PDFs to Markdown with LiteParse. The arguments are the files.
import { readFileSync } from 'node:fs';
import { LiteParse } from '@llamaindex/liteparse';

// Its OCR is on by default, and downloads language data.
const parser = new LiteParse({ ocrEnabled: false, quiet: true, outputFormat: 'markdown' });
let documents = 0;
for (const path of process.argv.slice(2)) if ((await parser.parse(readFileSync(path))).text) documents++;
console.log(JSON.stringify({ documents }));
