// The CPU time of pages that repeat one piece of markup, as a ratio to an ordinary page of the same size.
import { extractHtml } from '../pipeline/extract/html/chain.ts';
import { FRAGMENTS } from './support/fragments.ts';

const SIZE = 400_000;
/** Quadratic work would cost hundreds of times as much. */
const MAX_RATIO = 25;

async function cost(fragment: string): Promise<number> {
  const before = process.cpuUsage();
  await extractHtml(fragment.repeat(SIZE / fragment.length), 'https://example.com/', {
    extractors: ['blocks'],
    minLength: 200,
  });
  return process.cpuUsage(before).user;
}

const ordinary = await cost('<p>Plain text.</p>');
for (const fragment of FRAGMENTS) {
  const ratio = (await cost(fragment)) / ordinary;
  console.log(`${ratio.toFixed(2).padStart(6)}  ${fragment}`);
  if (ratio > MAX_RATIO) process.exitCode = 1;
}
