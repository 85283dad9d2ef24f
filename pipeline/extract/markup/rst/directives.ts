import { parse } from 'csv-parse/sync';
import { code, escaped, listing } from '../html.ts';
import type { Blocks } from './blocks.ts';
import { dedented, endOf, itemAt } from './lines.ts';
import { nameOf } from './page.ts';
import { documentLink, splitTarget } from './roles.ts';
import type { Cell } from './tables.ts';

interface Directive {
  /** Without its domain. */
  name: string;
  /** The lines before its options. */
  head: string[];
  argument: string;
  options: Map<string, string>;
  content: string[];
  /** For one that takes no argument: its head is the start of its content. */
  body: string[];
}

type Writer = (directive: Directive, blocks: Blocks) => void;

const OPTION = /^:([\w -]+):(?: +|$)/;
const LABELS: Record<string, string> = {
  seealso: 'See also',
  versionadded: 'New in version',
  versionchanged: 'Changed in version',
  versionremoved: 'Removed in version',
  deprecated: 'Deprecated since version',
};

function directiveOf(fullName: string, lines: string[]): Directive {
  const gap = endOf(lines, 1, Boolean);
  const first = Math.min(
    gap,
    endOf(lines, 1, (line) => !OPTION.test(line)),
  );
  const options = new Map<string, string>();
  let key = '';
  for (const line of lines.slice(first, gap)) {
    const [marker = '', own = key] = OPTION.exec(line) ?? [];
    key = own;
    options.set(key, `${options.get(key) ?? ''} ${line.slice(marker.length).trim()}`.trimStart());
  }
  const head = lines.slice(0, first);
  return {
    name: fullName.slice(fullName.lastIndexOf(':') + 1).toLowerCase(),
    head,
    argument: head.join(' ').trim(),
    options,
    content: dedented(lines.slice(gap)),
    body: [...head, ...lines.slice(gap)],
  };
}

function title(text: string | undefined, { page }: Blocks): void {
  if (text) page.text(text, 'p class="title"', 'b');
}

const imageHtml = ({ argument, options }: Directive): string =>
  `<img src="${escaped(argument.replace(/\s/g, ''))}" alt="${escaped(options.get('alt') ?? '')}">`;

/** Shown as it was typed, since no other file is ever read. */
const elsewhere: Writer = ({ name, argument, options, content }, blocks) => {
  blocks.page.isPartial = true;
  title(options.get('caption'), blocks);
  blocks.page.html(`<p>${code(`.. ${name}:: ${options.get('file') ?? options.get('url') ?? argument}`)}</p>`);
  blocks.write(content);
};

/** The items of a bulleted list, or null if the lines hold anything else. */
function itemsOf(lines: string[]): string[][] | null {
  const items: string[][] = [];
  for (let at = endOf(lines, 0, (line) => !line); at < lines.length; ) {
    const marker = /^[-*+](?: +|$)/.exec(lines[at])?.[0];
    if (!marker) return null;
    const { body, end } = itemAt(lines, at, marker.length);
    items.push(body);
    at = end;
  }
  return items;
}

const listTable: Writer = ({ argument, options, content }, blocks) => {
  title(argument, blocks);
  const rows = itemsOf(content)?.map((row) => itemsOf(dedented(row))?.map((lines) => ({ lines })));
  if (rows?.every(Boolean)) blocks.table({ rows: rows as Cell[][], headers: Number(options.get('header-rows') ?? 0) });
  else blocks.write(content);
};

const csvTable: Writer = ({ argument, options, content }, blocks) => {
  title(argument, blocks);
  const stated = options.get('delim') || ',';
  const delimiter = stated === 'tab' || stated === 'space' ? ' ' : stated;
  const rowsIn = (text: string, own: string): Cell[][] =>
    parse(text, {
      delimiter: own,
      ltrim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
    }).map((row: string[]) => row.map((cell) => ({ lines: cell.split('\n').map((line) => line.trim()) })));
  const header = options.get('header') ?? '';
  let rows: Cell[][];
  try {
    rows = [...rowsIn(header, header.includes(delimiter) ? delimiter : ','), ...rowsIn(content.join('\n'), delimiter)];
  } catch {
    blocks.page.html(listing([header, ...content].join('\n')));
    return;
  }
  blocks.table({ rows, headers: Number(header !== '') + Number(options.get('header-rows') ?? 0) });
};

/** By the names of the directives that each one writes. */
const WRITERS: Record<string, Writer> = {
  // Settings, and what a built page does not show.
  'index meta contents sectnum currentmodule program default-role default-domain role tabularcolumns testsetup testcleanup sectionauthor moduleauthor codeauthor target-notes title':
    () => {},
  highlight: ({ argument }, { page }) => {
    page.language = argument;
  },
  'code code-block sourcecode doctest testcode testoutput ipython jupyter-execute graphviz mermaid uml': (
    own,
    blocks,
  ) => {
    const { name, head, options, content } = own;
    title(options.get('caption'), blocks);
    const language = /code(?:-block)?$/.test(name) && name !== 'testcode' ? head[0] || blocks.page.language : '';
    blocks.page.html(listing([...head.slice(1), ...content].join('\n'), language));
  },
  productionlist: ({ head, content }, { page }) => page.html(listing([...head.slice(1), ...content].join('\n'))),
  'parsed-literal': ({ body }, { page }) => page.text(body.join('\n'), 'pre'),
  math: ({ body }, { page }) => page.html(`<div class="math">\\[${escaped(body.join(' '))}\\]</div>`),
  'image figure': (own, blocks) => {
    blocks.page.html(`<p>${imageHtml(own)}</p>`);
    blocks.write(own.content);
  },
  raw: ({ argument, content }, { page }) =>
    page.html(argument === 'html' ? content.join('\n') : listing(content.join('\n'), argument)),
  'note warning tip hint important caution danger error attention seealso todo': ({ name, body }, blocks) => {
    title(LABELS[name] ?? name[0].toUpperCase() + name.slice(1), blocks);
    blocks.write(body);
  },
  'versionadded versionchanged versionremoved deprecated': ({ name, body: [first, ...rest] }, blocks) => {
    const [version, ...words] = first.split(' ');
    const mark = words.length > 0 || rest.some(Boolean) ? ':' : '.';
    blocks.write([`${LABELS[name]} ${version}${mark} ${words.join(' ')}`.trimEnd(), ...rest]);
  },
  'admonition topic sidebar rubric table tab tab-item dropdown': ({ argument, options, content }, blocks) => {
    title(argument, blocks);
    title(options.get('subtitle'), blocks);
    blocks.write(content);
  },
  'container rst-class cssclass only ifconfig glossary hlist': ({ content }, blocks) => blocks.write(content),
  module: ({ options, content }, blocks) => {
    if (!blocks.page.fields.has('description')) blocks.page.fields.set('description', options.get('synopsis') ?? '');
    blocks.write(content);
  },
  'list-table': listTable,
  'csv-table': csvTable,
  toctree: ({ options, content }, blocks) => {
    if (options.has('hidden')) return;
    title(options.get('caption'), blocks);
    const entries = content.filter(Boolean).map((line) => splitTarget(line.trim()));
    const items = entries.map(
      (entry) => `<li>${documentLink(entry.target, escaped(entry.title ?? entry.target))}</li>`,
    );
    blocks.page.html(`<ul>${items.join('')}</ul>`);
  },
  'include literalinclude automodule autoclass autofunction automethod autoattribute autodata autoexception autosummary':
    elsewhere,
  'function method classmethod staticmethod class exception attribute property data decorator type member macro var struct enum option cmdoption envvar confval describe object':
    ({ name, head, options, content }, blocks) => {
      const kind = /^(?:class|exception|classmethod|staticmethod|property|struct|enum)$/.test(name) ? `${name} ` : '';
      const prefix = name === 'decorator' ? '@' : options.has('async') ? 'async ' : kind;
      const signatures = head.join('\n').replaceAll('\\\n', '').split('\n').filter(Boolean);
      blocks.page.html(`<dl>${signatures.map((own) => `<dt>${code(prefix + own.trim())}</dt>`).join('')}<dd>`);
      for (const key of ['type', 'value', 'default'])
        if (options.get(key)) blocks.page.text(`${key}: ${options.get(key)}`, 'p');
      blocks.write(content);
      blocks.page.html('</dd></dl>');
    },
};
const BY_NAME = new Map(
  Object.entries(WRITERS).flatMap(([names, writer]) => names.split(' ').map((name) => [name, writer] as const)),
);

/** A directive that is not known keeps all its text, after its name. */
const unknown: Writer = ({ name, argument, options, content }, blocks) => {
  if (argument) blocks.page.text(`${name}: ${argument}`, 'p');
  for (const [key, value] of options) if (value) blocks.page.text(`${key}: ${value}`, 'p');
  blocks.write(content);
};

/** `lines` start with what follows the two colons. */
export function writeDirective(name: string, lines: string[], blocks: Blocks): void {
  const directive = directiveOf(name, lines);
  const isElsewhere = /^(?:raw|csv-table)$/.test(name) && ['file', 'url'].some((key) => directive.options.has(key));
  (isElsewhere ? elsewhere : (BY_NAME.get(directive.name) ?? unknown))(directive, blocks);
}

function characterOf(word: string): string {
  const hex = /^(?:0x|\\?[xu]|U\+|&#x)([\da-f]{1,6});?$/i.exec(word)?.[1];
  const point = hex ? Number.parseInt(hex, 16) : /^\d+$/.test(word) ? Number(word) : 0;
  return point > 0 && point <= 0x10ffff ? String.fromCodePoint(point) : word;
}

export function defineSubstitution(label: string, name: string, lines: string[], { page }: Blocks): void {
  const directive = directiveOf(name, lines);
  const { argument, body, content } = directive;
  const define = (value: { text: string } | { html: string }): void =>
    void page.substitutions.set(nameOf(label), value);
  if (name === 'image') define({ html: imageHtml(directive) });
  else if (name === 'unicode')
    define({ html: escaped(argument.split(' ..')[0].split(/\s+/).map(characterOf).join('')) });
  else if (name === 'raw') define({ html: argument === 'html' ? content.join('\n') : '' });
  else if (name !== 'date') define({ text: body.join(' ').trim() });
}
