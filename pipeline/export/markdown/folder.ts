// The files of `export/markdown/`. Those that do not begin as ours do are the user's, and are never touched.

import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { splitFrontMatter } from '../../corpus/parsing/front-matter.ts';
import type { Document } from '../../corpus/records/document.ts';

/** Nothing here changes unless the page does, so git shows only real changes. */
const FRONT_MATTER = [
  'id',
  'url',
  'title',
  'author',
  'published',
  'description',
  'language',
  'license',
  'content_type',
  'opt_outs',
  'quality_flags',
] as const;

/** JSON is YAML, but for these characters. */
const asYaml = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export function fileText(document: Document): string {
  const { markdown } = document;
  const { body } = splitFrontMatter(markdown);
  const fields = [
    ...FRONT_MATTER.map((name) => [name, document[name]] as const),
    ['front_matter', markdown.slice(0, markdown.length - body.length)] as const,
  ];
  const lines = fields.flatMap(([name, value]) => (value?.length ? `${name}: ${asYaml(value)}\n` : []));
  return `---\n${lines.join('')}---\n\n${body.replace(/^\n+/, '').trimEnd()}\n`;
}

const isOurs = (text: string): boolean => /^---\r?\nid: "?[0-9a-f]{32}"?\r?\nurl: /.test(text);
const textAt = (path: string): string | null => (existsSync(path) ? readFileSync(path, 'utf8') : null);

export class MarkdownFolder {
  /** The user's files that lie where one of ours belongs. */
  readonly inTheWay: string[] = [];
  readonly #root: string;
  /** Each file is written here first, so a kill leaves none half written. */
  readonly #draft: string;

  constructor(root: string, draft: string) {
    this.#root = root;
    this.#draft = draft;
  }

  write(name: string, text: string): void {
    const path = join(this.#root, name);
    const present = textAt(path);
    if (present === text) return;
    if (present && !isOurs(present)) return void this.inTheWay.push(path);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(this.#draft, text);
    renameSync(this.#draft, path);
  }

  remove(name: string): void {
    const path = join(this.#root, name);
    if (!isOurs(textAt(path) ?? '')) return;
    rmSync(path);
    try {
      for (let folder = dirname(path); folder !== this.#root; folder = dirname(folder)) rmdirSync(folder);
    } catch {
      // It holds other files.
    }
  }

  isSameFile(one: string, other: string): boolean {
    const [a, b] = [one, other].map((name) => join(this.#root, name));
    return a === b || (existsSync(b) && realpathSync.native(a) === realpathSync.native(b));
  }

  /** Every file that may be ours. No name of ours begins with a dot, so `.git` is not entered. */
  *names(folder = ''): Generator<string> {
    const path = join(this.#root, folder);
    for (const entry of existsSync(path) ? readdirSync(path, { withFileTypes: true }) : []) {
      if (entry.name.startsWith('.')) continue;
      if (entry.isDirectory()) yield* this.names(`${folder}${entry.name}/`);
      else if (entry.isFile() && entry.name.endsWith('.md')) yield folder + entry.name;
    }
  }
}
