// Finds the article of each HTML file with Readability on jsdom, which the project has installed. The arguments are the files.
import { readFileSync } from 'node:fs';
import { Readability } from '@mozilla/readability';
import { JSDOM, VirtualConsole } from 'jsdom';

let documents = 0;
for (const path of process.argv.slice(2)) {
  const { window } = new JSDOM(readFileSync(path), { virtualConsole: new VirtualConsole() });
  new Readability(window.document).parse();
  window.close();
  documents++;
}
console.log(JSON.stringify({ documents }));
