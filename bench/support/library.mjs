// Calls the built library as a user's program does. The arguments are a task's name, and its request as JSON.
// It is JavaScript so that no compiler's time is counted.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { extract, fetchPage, openSearch, readPage, runPipeline } from '../../dist/index.js';

/** Asks one after the other, and adds up the sizes of the answers. */
async function each(items, sizeOf) {
  const work = { taken: 0, given: 0 };
  for (const item of items) {
    work.given += await sizeOf(item);
    work.taken++;
  }
  return work;
}

const TASKS = {
  runPipeline,
  extract: ({ paths }) =>
    each(paths, async (path) => (await extract(readFileSync(path), { url: pathToFileURL(path).href })).markdown.length),
  fetchPage: ({ urls, options }) => each(urls, async (url) => (await fetchPage(url, options)).markdown.length),
  readPage: ({ urls, options }) => each(urls, async (url) => (await readPage(url, options)).markdown.length),
  async search({ corpus, queries, limit }) {
    const index = await openSearch(corpus);
    const work = await each(queries, async (query) => (await index.search(query, { limit })).length);
    await index.close();
    return work;
  },
};

const [task, request] = process.argv.slice(2);
console.log(JSON.stringify(await TASKS[task](JSON.parse(request))));
