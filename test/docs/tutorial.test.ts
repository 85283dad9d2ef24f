import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { OPTIONS } from '../../pipeline/options/declarations.ts';
import { BURST } from '../../pipeline/web/bucket.ts';
import { ROOT, readJsonl, workspace } from '../support/corpus.ts';

const ORIGIN = 'http://127.0.0.1:8437';
const END = 'end of the step, status ';

/** Each `sh` block, with the `text` block that follows it. */
function stepsOf(markdown) {
  const blocks = markdown.matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms);
  return Array.from(blocks, ([, commands, shown = '']) => ({ commands, shown }));
}

/** The lines that are shown must come in the output in that order. */
function expectShown(output, shown) {
  const linesOf = (text) => text.split('\n').map((line) => line.replace(/\s+/g, ' ').trim());
  const lines = linesOf(output);
  for (const line of linesOf(shown).filter(Boolean)) {
    const pattern = new RegExp(`^${line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*')}$`);
    const at = lines.findIndex((candidate) => pattern.test(candidate));
    expect(at, `"${line}" in:\n${output}`).not.toBe(-1);
    lines.splice(0, at + 1);
  }
}

/** A shell that stays open, as a reader's does. */
function terminal(cwd) {
  const env = { ...process.env, DEMO_PORT: '0', npm_config_update_notifier: 'false', npm_config_offline: 'true' };
  const shell = spawn('bash', ['-O', 'expand_aliases'], { cwd, env, detached: true });
  onTestFinished(async () => {
    process.kill(-shell.pid, 'SIGKILL');
    await once(shell, 'close');
  });
  const lines = createInterface(shell.stdout)[Symbol.asyncIterator]();
  shell.stdin.write('exec 2>&1\n');
  return async (commands, last = END) => {
    shell.stdin.write(`${commands}echo "${END}$?"\n`);
    const output = [];
    do output.push((await lines.next()).value);
    while (![last, END].some((start) => output.at(-1).startsWith(start)));
    return output.join('\n');
  };
}

test("the tutorial's commands give what it shows", { timeout: 600_000 }, async () => {
  const { folder } = workspace();
  for (const name of ['package.json', 'scripts', 'dist', 'node_modules', 'fixtures', 'data'])
    symlinkSync(join(ROOT, name), join(folder, name));
  const [serve, ...steps] = stepsOf(readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8'));
  expect(steps.length).toBeGreaterThan(10);

  const served = await terminal(folder)(serve.commands, 'Serving');
  const [origin] = /http:\/\/127\.0\.0\.1:\d+/.exec(served) ?? [];
  expectShown(served, serve.shown.replace(ORIGIN, origin));

  const type = terminal(folder);
  const at = (path) => join(folder, 'tutorial/corpus', path);
  const visit = () => readJsonl(at('export/documents-00000.jsonl')).find(({ url }) => url.endsWith('/visit.html'));
  // What the prose claims, by the command that it follows.
  const claims = {
    'crawl $site/ --allow-net'() {
      expect([OPTIONS.rate.default, BURST]).toEqual([2, 2]);
      const extractors = readJsonl(at('export/documents-00000.jsonl')).map(({ extractor }) => extractor);
      expect(new Set(extractors)).toEqual(new Set(['blocks', 'pdf']));
    },
    '--select article': () => expect(visit().text).not.toContain('Tell someone ashore'),
    '--unset select': () => expect(visit().text).toContain('Tell someone ashore'),
    'back soon': () => expect(readFileSync(at('export/documents-00000.jsonl'), 'utf8')).toContain('/archive/bats.txt'),
    'corpusmill recrawl': () => expect(visit().text).toContain('Sunday afternoons'),
  };
  for (const { commands, shown } of steps) {
    // The demo site stands in for the reader's own.
    const local = commands
      .replace('https://example.com/', `${ORIGIN}/ --allow-net 127.0.0.1/32 --fast`)
      // A reader is meant to watch the pacing, and a test is not.
      .replace('crawl $site/ --allow-net', 'crawl $site/ --rate 1000 --allow-net')
      .replaceAll(ORIGIN, origin);
    expect(local.replaceAll(origin, '')).not.toMatch(/https?:/);
    const output = await type(local);
    expectShown(
      output,
      `${shown.replaceAll(ORIGIN, origin)}\n${END}${/--corpus refused|back soon/.test(commands) ? 1 : 0}`,
    );
    for (const command of Object.keys(claims).filter((command) => commands.includes(command))) {
      claims[command]();
      delete claims[command];
    }
  }
  expect(claims).toEqual({});
});
