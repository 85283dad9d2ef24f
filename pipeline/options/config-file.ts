import { isMap, isScalar, isSeq, LineCounter, type Node, parseDocument, visit, type YAMLMap } from 'yaml';
import type { ConfigFile } from '../corpus/config.ts';
import { messageOf, UsageError } from '../corpus/errors.ts';
import { fileUrl } from '../corpus/files/layout.ts';
import { decodeText } from '../corpus/records/raw-page.ts';
import { publishedUrl } from '../corpus/urls/credentials.ts';
import { parseTypedUrl } from '../corpus/urls/normalize.ts';
import { FLAG_NAMES, type FlagName, flagOf, OPTION_NAMES, OPTIONS, type Options } from './declarations.ts';
import { requireKnownValues } from './known-values.ts';
import { parseValue } from './resolve.ts';
import { splitSite } from './site-values.ts';
import { ONLY_WITH, SITE_OPTION_NAMES } from './sites.ts';
import { nearestName } from './suggest.ts';

const GENERAL_KEYS = [
  'sites',
  ...OPTION_NAMES.filter((name) => OPTIONS[name].lifetime === 'stored' && name !== 'config' && name !== 'source'),
];
const SITE_KEYS = ['url', 'path', 'name', ...SITE_OPTION_NAMES];

/** `min-length`, `minLength`, `Min_Length` and `--min-length` are one key. */
const squashed = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, '');

/** One key of a mapping. `at` begins a message about it with the file and the line. */
interface Entry {
  node: Node | null;
  value: unknown;
  at: string;
}

/** `main #ad` without quotes. A comment that is meant as one has a space after its `#`. */
function isCutAtId(node: unknown): boolean {
  return isScalar(node) && node.type === 'PLAIN' && /^[^\s#]/.test(node.comment ?? '');
}

function whyNotAKey(typed: string, keys: readonly string[]): string {
  if (['name', 'source'].includes(squashed(typed)))
    return `${typed} cannot stand here. A source is named by "name" under its site.`;
  const name = [...FLAG_NAMES, 'url', 'path'].find((candidate) => squashed(candidate) === squashed(typed));
  if (!name) return `there is no key "${typed}". Did you mean ${nearestName(typed, keys.map(flagOf))}?`;
  if (GENERAL_KEYS.includes(name)) return `${typed} holds for the whole corpus. Move it to the top level.`;
  const places = [
    SITE_KEYS.includes(name) && 'under a site',
    name !== 'url' && name !== 'path' && `as the flag --${flagOf(name)}`,
  ];
  return `${typed} cannot stand here. Give it ${places.filter(Boolean).join(', or ')}.`;
}

/** Gives the stored form of a path as the file has it. `at` is for an error's message. */
export type Locate = (typed: string, at: string) => string;

class Parser {
  readonly #locate: Locate;
  readonly #name: string;
  readonly #lines = new LineCounter();
  readonly #document: ReturnType<typeof parseDocument>;

  constructor(name: string, source: string, locate: Locate) {
    this.#name = name;
    this.#locate = locate;
    this.#document = parseDocument(source, { lineCounter: this.#lines, merge: true, prettyErrors: false });
    visit(this.#document, {
      Alias: (_, alias) => {
        if (alias.resolve(this.#document)) return;
        const at = this.#at(alias.range?.[0] ?? 0);
        throw new UsageError(`${at}: put quotes around *${alias.source}, as YAML takes a leading * for an alias.`);
      },
    });
    const [error] = [...this.#document.errors, ...this.#document.warnings];
    if (!error) return;
    const line = source.split('\n')[this.#lines.linePos(error.pos[0]).line - 1].trim().slice(0, 80);
    throw new UsageError(`${this.#at(error.pos[0])}: "${line}" is not valid YAML here. ${error.message}.`);
  }

  parse(): ConfigFile {
    const top = this.#document.contents;
    // A file that an editor or a full disk has emptied must not remove every site.
    if (!isMap(top) || top.items.length === 0)
      throw new UsageError(`${this.#at(top?.range?.[0] ?? 0)}: expected options and sites, such as "depth: 3".`);
    const { sites, ...general } = this.#entries(top, GENERAL_KEYS);
    const options = this.#options(general);
    if (sites && !isSeq(sites.node)) throw new UsageError(`${sites.at}: sites needs a list, with "- url: …" for each.`);
    const seen = new Set<string>();
    return {
      options,
      sites: (isSeq(sites?.node) ? sites.node.items : []).map((node) => this.#site(node as Node, seen)),
    };
  }

  #site(node: Node, seen: Set<string>): ConfigFile['sites'][number] {
    const at = this.#at(node.range?.[0] ?? 0);
    const {
      url: typed,
      path,
      name: named,
      ...own
    }: Record<string, Entry> = isMap(node)
      ? this.#entries(node, SITE_KEYS)
      : { url: { node, value: node.toJSON(), at } };
    if (!typed && !path) throw new UsageError(`${at}: this site needs a url or a path.`);
    if (typed && path) throw new UsageError(`${path.at}: a site has a url or a path, and not both.`);
    const place = path ? this.#path(path) : this.#seed(typed);
    if (seen.has(place.url))
      throw new UsageError(`${(path ?? typed).at}: ${path?.value ?? place.url} is listed twice.`);
    seen.add(place.url);
    const other = path ? 'url' : 'path';
    const misplaced = ONLY_WITH[other].find((name) => name in own);
    if (misplaced)
      throw new UsageError(`${own[misplaced].at}: ${flagOf(misplaced)} is only for a site with a ${other}.`);
    const options = this.#options(own);
    for (const name of ['select', 'remove'] as const) {
      if (options[name]?.some((selector) => splitSite(selector).site !== null))
        throw new UsageError(`${own[name].at}: under a site, ${name} needs a CSS selector without HOST=.`);
    }
    const name =
      named &&
      (parseValue(
        'source',
        typeof named.value === 'number' ? String(named.value) : (named.value ?? ''),
        `${named.at}: name`,
      ) as string);
    return { ...place, ...(name && { name }), landings: [], options };
  }

  #seed({ value, at }: Entry): { url: string; address?: string } {
    const address = typeof value === 'string' ? parseTypedUrl(value) : null;
    const advice = /^(?:file:|\.{0,2}\/)/.test(String(value)) ? ' Give a file or folder as "path".' : '';
    if (!address) throw new UsageError(`${at}: ${JSON.stringify(value)} is no http or https URL.${advice}`);
    const url = publishedUrl(address);
    return { url, ...(address !== url && { address }) };
  }

  #path({ node, value, at }: Entry): { url: string; path: string } {
    // YAML takes a folder such as 2024.10 for a number.
    const typed = typeof value === 'number' && isScalar(node) ? node.source : value;
    if (typeof typed !== 'string' || typed === '') throw new UsageError(`${at}: path needs one file or folder.`);
    if (/^[a-z][a-z\d+.-]+:\/\//i.test(typed))
      throw new UsageError(`${at}: path needs a file or folder on a disk. Give a web address as "url".`);
    const path = this.#locate(typed, at);
    return { url: fileUrl(path), path };
  }

  #options(entries: Record<string, Entry>): Partial<Options> {
    const parsed = Object.entries(entries).map(([name, { node, value, at }]) => {
      if ((name === 'select' || name === 'remove') && (isSeq(node) ? node.items : [node]).some(isCutAtId))
        throw new UsageError(
          `${at}: put quotes around a selector with #, as YAML takes the rest of the line for a comment.`,
        );
      if (value === null && OPTIONS[name as FlagName].default !== null)
        throw new UsageError(`${at}: ${flagOf(name)} has no value.`);
      const checked = parseValue(name as FlagName, value, `${at}: ${flagOf(name)}`);
      requireKnownValues({ [name]: checked }, `${at}: `);
      return [name, checked];
    });
    return Object.fromEntries(parsed);
  }

  /** A mapping's entries by their option names. Keys that come through a `<<` merge are given the mapping's line. */
  #entries(map: YAMLMap, keys: readonly string[]): Record<string, Entry> {
    const entries: Record<string, Entry> = {};
    for (const [typed, value] of Object.entries(this.#values(map))) {
      const pair = map.items.find(({ key }) => isScalar(key) && String(key.value) === typed);
      const at = this.#at(((pair?.key ?? map) as Node).range?.[0] ?? 0);
      const name = keys.find((key) => squashed(key) === squashed(typed));
      if (!name) throw new UsageError(`${at}: ${whyNotAKey(typed, keys)}`);
      if (name in entries) throw new UsageError(`${at}: ${flagOf(name)} is given twice.`);
      entries[name] = { node: (pair?.value ?? null) as Node | null, value, at };
    }
    return entries;
  }

  #values(map: YAMLMap): Record<string, unknown> {
    try {
      return map.toJS(this.#document);
    } catch (error) {
      throw new UsageError(`${this.#at(map.range?.[0] ?? 0)}: ${messageOf(error)}.`);
    }
  }

  #at(offset: number): string {
    return `${this.#name}, line ${this.#lines.linePos(offset).line}`;
  }
}

/** Reads YAML, and so JSON. Anything wrong is a usage error that names its line. */
export function parseConfigFile(name: string, bytes: Buffer, locate: Locate = (typed) => typed): ConfigFile {
  // Text that is copied from a web page has no-break spaces, which YAML and CSS take for letters.
  const source = decodeText(bytes, 'text/plain').replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  return new Parser(name, source, locate).parse();
}
