// Converts PDFs to text and Markdown with one build of corpusmill. Arguments: its folder, how many times, and the files.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [root, rounds, ...paths] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(join(root, 'dist', path)));

async function withConverters() {
  const converters = new (await load('engine/converters/index.js')).Converters();
  const { convertedHtmlContent } = await load('extract/converted-html.js');
  const { signal } = new AbortController();
  const convert = async (bytes) =>
    convertedHtmlContent((await converters.convert({ converter: 'pdf', bytes }, signal)).html, 'file:a');
  // Only a process that has been waited for counts in its parent's CPU time.
  return { convert, close: () => converters.close() };
}

const { convert, close } = existsSync(join(root, 'dist/engine/converters'))
  ? await withConverters()
  : { convert: (await load('extract/pdf/index.js')).pdfContent };
let documents = 0;
for (let round = 0; round < Number(rounds); round++)
  for (const path of paths) if ((await convert(readFileSync(path))).markdown) documents++;
await close?.();
console.log(JSON.stringify({ documents }));
