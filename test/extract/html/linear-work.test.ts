import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { FRAGMENTS } from '../../../bench/support/fragments.ts';
import { ROOT } from '../../support/corpus.ts';

// V8 counts how often each stretch of code runs, which no load on the machine changes. It must begin before the code is
// compiled, hence a process of its own. Work inside native calls is not counted: `npm run bench -- worst-case` times that.
const PROGRAM = `
  import { Session } from 'node:inspector/promises';
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  const { extractHtml } = await import('./pipeline/extract/html/chain.ts');
  async function measure(fragment, size) {
    const html = fragment.repeat(size / fragment.length);
    const { markdown } = await extractHtml(html, 'https://example.com/', { extractors: ['blocks'], minLength: 200 });
    const { result } = await session.post('Profiler.takePreciseCoverage');
    const ranges = result.flatMap((script) => script.functions.flatMap((own) => own.ranges));
    return { steps: ranges.reduce((sum, range) => sum + range.count, 0), growth: markdown.length / html.length };
  }
  await measure('<p>This loads the model.</p>', 100);
  const results = [];
  for (const fragment of JSON.parse(process.argv[1]))
    results.push([await measure(fragment, 20_000), await measure(fragment, 80_000)]);
  console.log(JSON.stringify(results));`;

test('whatever markup a page repeats, four times as much of it is about four times the work', async () => {
  const args = ['--import=tsx', '--input-type=module', '-e', PROGRAM, JSON.stringify(FRAGMENTS)];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT });
  const results = JSON.parse(stdout);
  expect(results).toHaveLength(FRAGMENTS.length);
  for (const [at, [small, large]] of results.entries()) {
    // Quadratic work would be sixteen times.
    expect.soft(large.steps / small.steps, FRAGMENTS[at]).toBeLessThan(6);
    expect.soft(large.growth, FRAGMENTS[at]).toBeLessThan(20);
  }
});
