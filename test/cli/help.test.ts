import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../pipeline/cli/commands/index.ts';
import { commandHelp, overview } from '../../pipeline/cli/help.ts';
import { parseArguments } from '../../pipeline/cli/parse.ts';
import { ROOT, workspace } from '../support/corpus.ts';

test.each(COMMANDS)('the help of $name fits 100 columns, and has an example that the command takes', (command) => {
  const help = commandHelp(command).join('\n');
  expect(help).toContain(command.example);
  expect(`${help}\n${overview(COMMANDS).join('\n')}`).not.toMatch(/^.{101}/m);
  const [, typed] = new RegExp(`corpusmill ${command.name}\\b([^>]*)`).exec(command.example);
  const words = (typed.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^["']|["']$/g, ''));
  expect(() => parseArguments(command, words, {})).not.toThrow();
});

test('--help answers on standard output, and names environment variables', async () => {
  const { status, stdout } = await workspace().cli(['recrawl', '--help']);
  expect([status, stdout]).toEqual([0, expect.stringContaining('CRAWLER_RECRAWL_INTERVAL_DAYS')]);
});

test('docs/commands.md is what `npx tsx scripts/commands-doc.ts > docs/commands.md` writes', () => {
  const generated = execFileSync(process.execPath, ['--import', 'tsx', 'scripts/commands-doc.ts'], { cwd: ROOT });
  expect(readFileSync(join(ROOT, 'docs/commands.md'), 'utf8')).toBe(String(generated));
});
