import { expect, test } from 'vitest';
import { COMMANDS } from '../../pipeline/cli/commands/index.ts';
import { commandHelp, overview, parseArguments } from '../../pipeline/cli/parse.ts';
import { workspace } from '../support/corpus.ts';

test.each(COMMANDS)(
  'the help of $name fits 100 columns, and has an example that the command takes',
  async (command) => {
    const help = await commandHelp(command);
    expect(help).toContain(command.example);
    expect(`${help}\n${await overview()}`).not.toMatch(/^.{101}/m);
    const [, typed] = new RegExp(`corpusmill ${command.name}\\b([^>]*)`).exec(command.example);
    const words = (typed.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^["']|["']$/g, ''));
    expect(() => parseArguments(command, words, {})).not.toThrow();
  },
);

test('--help answers on standard output, and names environment variables', async () => {
  const { status, stdout } = await workspace().spawn(['recrawl', '--help']);
  expect([status, stdout]).toEqual([0, expect.stringContaining('CRAWLER_RECRAWL_INTERVAL_DAYS')]);
});
