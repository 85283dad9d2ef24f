// Prints docs/commands.md from the declarations of the commands and options.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Command } from '../pipeline/cli/command.ts';
import { COMMANDS } from '../pipeline/cli/commands/index.ts';
import { type Flag, flagsOf, optionFlag } from '../pipeline/cli/flags.ts';
import { flagUsage, usageOf } from '../pipeline/cli/help.ts';
import { OPTION_NAMES, OPTIONS, type OptionGroup } from '../pipeline/options/declarations.ts';

const TITLES: Record<OptionGroup, string> = {
  scope: 'Scope',
  network: 'Network',
  render: 'Rendering',
  budget: 'Budget',
  schedule: 'Schedule',
  refresh: 'Refresh',
  check: 'Checking',
  size: 'Page size',
  sources: 'Deletion',
  extract: 'Extraction',
  stages: 'Filters and export',
  why: 'Explaining',
  cluster: 'Cluster',
};

const INTRODUCTION = `# Commands

<!-- Generated. To update: npx tsx scripts/commands-doc.ts > docs/commands.md -->

\`corpusmill COMMAND --help\` says the same for one command. In a checkout, \`npm run corpusmill -- ARGS\` is
\`corpusmill ARGS\`. Results go to standard output, progress and notes to standard error. An unknown flag is an error.

| Exit status | Meaning |
|---|---|
| 0 | Done. In a crawl, single pages that fail are data |
| 1 | Failed |
| 2 | Wrong usage |
| 3 | Another run holds the corpus |
| 130, 143 | Stopped by SIGINT or SIGTERM. The same command resumes |`;

const LIFETIMES = `## Options

| Lifetime | Meaning |
|---|---|
| stored | Kept in \`corpus.json\` and used by later runs, until it is given again or \`--unset\`. \`read\` and \`serve\` use what is stored, and store nothing |
| run | Holds for one run |
| access | Never stored. If a corpus needed it, a later run without it exits 2 before fetching |

A flag outranks its environment variable. A \`GLOB\` is matched against a URL's path and query; against the whole URL if
it starts with \`http\`; and against the last segment if it has no \`/\`.`;

const code = (text: string): string => `\`${text}\``;
const anchor = (title: string): string => `#${title.toLowerCase().replaceAll(' ', '-')}`;

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

function cells(flag: Flag): string[] {
  // The version would change this page with every release.
  const initial = flag.default?.replace(/^corpusmill\/.*/, 'corpusmill/VERSION');
  const more = [
    flag.option && flag.repeats ? '. Repeatable' : '',
    flag.environment ? `. Also ${code(flag.environment)}` : '',
  ];
  return [code(flagUsage(flag)), initial ? code(initial) : '', flag.help + more.join('')];
}

const FLAG_HEAD = ['Flag', 'Default', 'Meaning'];

function commandSection(command: Command): string[] {
  const own = flagsOf(command).filter(({ name }) => command.flags?.[name]);
  const groups = command.groups.map((group) => `[${TITLES[group]}](${anchor(TITLES[group])})`);
  return [
    `## ${command.name}`,
    `${code(`corpusmill ${usageOf(command)}`)}: ${command.summary}.`,
    `\`\`\`sh\n${command.example}\n\`\`\``,
    ...(own.length > 0 ? [table(FLAG_HEAD, own.map(cells))] : []),
    ...(groups.length > 0 ? [`Options: ${groups.join(', ')}.`] : []),
  ];
}

function groupSection([group, title]: [string, string]): string[] {
  const names = OPTION_NAMES.filter((name) => OPTIONS[name].group === group);
  const rows = names.map((name) => [...cells(optionFlag(name)), OPTIONS[name].lifetime]);
  return [`### ${title}`, table([...FLAG_HEAD, 'Lifetime'], rows)];
}

const [crawl] = COMMANDS;
const common = flagsOf(crawl).filter(({ name, option }) => !option && !crawl.flags?.[name]);
const sections = [
  INTRODUCTION,
  'Every command takes these flags (`--unset` only if it has a stored option):',
  table(FLAG_HEAD, common.map(cells)),
  ...COMMANDS.flatMap(commandSection),
  LIFETIMES,
  ...Object.entries(TITLES).flatMap(groupSection),
];
const format = [
  createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome'),
  'format',
  '--stdin-file-path=docs/commands.md',
];
process.stdout.write(execFileSync(process.execPath, format, { input: `${sections.join('\n\n')}\n` }));
