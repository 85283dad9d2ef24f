// docs/commands.md, from the declarations of the commands and options.
import type { Command } from '../../pipeline/cli/command.ts';
import { COMMANDS } from '../../pipeline/cli/commands/index.ts';
import { type Flag, flagNamed, usageOf } from '../../pipeline/cli/flags.ts';
import { FLAG_NAMES, type FlagName, OPTIONS } from '../../pipeline/options/declarations.ts';
import { GROUPS } from '../../pipeline/options/types.ts';
import { code } from './markdown.ts';

type Group = keyof typeof GROUPS;

const INTRODUCTION = `# Commands

<!-- Generated. To update: npm run docs -->

Most work takes three commands: \`crawl\` or \`ingest\` builds a corpus, and \`recrawl\` keeps it current. \`corpusmill COMMAND --help\` shows
one command's flags, and some hold for [every command](#every-command). Below, the brackets after a flag give its default, its environment variable and its [lifetime](#options), and \`…\` marks one that can be repeated.

| Exit status | Meaning |
|---|---|
| 0 | Done, though single pages may have failed |
| 1 | An error, or a [problem](logs.md#problems-and-errors) |
| 2 | Wrong usage |
| 3 | Another run holds the corpus |
| 130, 143 | Stopped by SIGINT or SIGTERM. The same command resumes |`;

const LIFETIMES = `## Options

- A _stored_ option is kept in \`corpus.json\` until it is given again or \`--unset\`. \`read\` and \`serve\` use it, but store nothing.
- An _access_ option is never stored. If a corpus needed it, a later run without it exits 2.
- A _command_ option is the input of one command. The library and config files do not take it.
- Any other holds for one run.

A flag outranks its variable and the [config file](config.md). A list that is given again replaces the stored one, but masks, references and
blocklists add up until \`--unset\`. To keep some, give both: \`--unset mask --mask phone\`. [Crawling](crawling.md#urls-and-scope) explains a \`GLOB\`.`;

const link = (title: string): string => `[${title}](#${title.toLowerCase().replaceAll(' ', '-')})`;

/** A command's own flag may share its name with a stored option, and so is shown without a lifetime. */
function item({ usage, shownDefault, help, type, environment }: Flag, lifetime?: Flag['lifetime']): string {
  // The version would change this page with every release.
  const initial = shownDefault.replace(/^corpusmill\/.*/, 'corpusmill/VERSION');
  const notes = [initial && code(initial), environment && code(environment), lifetime !== 'run' && lifetime].filter(
    Boolean,
  );
  const flag = code(`--${usage}${type.form === 'repeated' ? '…' : ''}`);
  return `- ${flag}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}: ${help}.`;
}

const namesIn = (group: Group): FlagName[] => FLAG_NAMES.filter((name) => OPTIONS[name].group === group);

/** A group that only one command takes is listed under that command. */
const isShared = (group: Group): boolean => COMMANDS.filter(({ groups }) => groups.includes(group)).length !== 1;

/** Names the shared groups of a command, by way of `extract` if it takes all of that command's. */
function sharedOptions(command: Command): string[] {
  const groups = command.groups.filter(isShared);
  const base = COMMANDS.find(({ name }) => name === 'extract') as Command;
  const inherited = command !== base && base.groups.every((group) => groups.includes(group)) ? base.groups : [];
  const names = groups.filter((group) => !inherited.includes(group)).map((group) => link(GROUPS[group]));
  if (inherited.length > 0) names.push(`those of ${link(base.name)}`);
  return names.length > 0 ? [`Options: ${names.join(', ')}.`] : [];
}

function commandSection(command: Command): string[] {
  const names = [
    ...Object.keys(command.own ?? {}),
    ...command.groups.filter((group) => !isShared(group)).flatMap(namesIn),
  ];
  const own = [...new Set(names)].map((name) => item(flagNamed(name as FlagName, command)));
  return [
    `## ${command.name}`,
    `${code(`corpusmill ${usageOf(command)}`)}: ${command.summary}.`,
    `\`\`\`sh\n${command.example}\n\`\`\``,
    ...(own.length > 0 ? [own.join('\n')] : []),
    ...sharedOptions(command),
  ];
}

function groupSection(group: Group): string[] {
  const items = namesIn(group).map((name) => item(flagNamed(name), OPTIONS[name].lifetime));
  return [`### ${GROUPS[group]}`, items.join('\n')];
}

export function commandsPage(): string {
  const shared = (Object.keys(GROUPS) as Group[]).filter(isShared);
  const sections = [INTRODUCTION, ...COMMANDS.flatMap(commandSection), LIFETIMES, ...shared.flatMap(groupSection)];
  return `${sections.join('\n\n')}\n`;
}
