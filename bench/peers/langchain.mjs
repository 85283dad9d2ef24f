// Splits both versions of each edited page with LangChain's recursive splitter, and prints what must be embedded again.
import { readFileSync } from 'node:fs';
import { RecursiveCharacterTextSplitter } from '@langchain/textsplitters';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

const [path, size] = process.argv.slice(2);
const count = (text) => countTokens(text, { disallowedSpecial: new Set() });
const options = { chunkSize: Number(size), chunkOverlap: 0, lengthFunction: count };
const splitters = {
  plain: new RecursiveCharacterTextSplitter(options),
  markdown: RecursiveCharacterTextSplitter.fromLanguage('markdown', options),
};
const edits = JSON.parse(readFileSync(path, 'utf8'));
const result = {};
for (const [name, splitter] of Object.entries(splitters)) {
  result[name] = [];
  const pages = new Map();
  for (const [before, after] of edits) {
    if (!pages.has(before)) pages.set(before, new Set(await splitter.splitText(before)));
    const known = pages.get(before);
    result[name].push((await splitter.splitText(after)).filter((text) => !known.has(text)).map(count));
  }
}
console.log(JSON.stringify(result));
