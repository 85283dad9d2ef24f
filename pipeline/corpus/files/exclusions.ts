// What lies in an ingested folder, but is not among its owner's documents.

import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import { GITIGNORE, type Gitignores, gitignoresWithin, ignoredBy, withGitignoreOf } from './gitignore.ts';
import { isInside } from './layout.ts';

/** In lower case, as are the next. Hidden ones, such as `.venv` and `.Trash-1000`, need no entry. */
const DEPENDENCIES = new Set([
  'node_modules',
  'bower_components',
  'jspm_packages',
  'site-packages',
  'dist-packages',
  '__pycache__',
  '__pypackages__',
]);
/** Those of Windows, of desktops and drives' exports, of file servers, and of `fsck`. */
const TRASH = new Set([
  '$recycle.bin',
  'recycler',
  'recycle bin',
  'trash',
  'network trash folder',
  '#recycle',
  '@recycle',
  'lost+found',
]);
/** A Python environment may have any name, and is known by one of these. */
const ENVIRONMENT_MARKS = ['pyvenv.cfg', 'conda-meta'];
/** These names may as well be those of a folder of contracts, so they count only with a package manager's file. */
const VENDOR_MARKS = new Map([
  ['vendor', ['modules.txt', 'autoload.php', 'bundle']],
  ['pods', ['Manifest.lock']],
]);
const CACHED_FOLDERS = 1024;

/** What a folder's name alone says of it. */
export function kindOfFolderNamed(name: string): string | undefined {
  if (TRASH.has(name.toLowerCase())) return 'a trash folder';
  if (DEPENDENCIES.has(name.toLowerCase())) return 'a folder of dependencies';
}

function kindOfFolder(path: string): string | undefined {
  const name = basename(path).toLowerCase();
  const marks = [...ENVIRONMENT_MARKS, ...(VENDOR_MARKS.get(name) ?? [])];
  const isMarked = marks.some((mark) => existsSync(join(path, mark)));
  return kindOfFolderNamed(name) ?? (isMarked ? 'a folder of dependencies' : undefined);
}

/** Says why a walk passes over something under one root. All paths are real: no folder on the way is a link. */
export class Exclusions {
  readonly #root: string;
  readonly #corpus: string | null;
  readonly #gitignores = new LRUCache<string, Gitignores>({ max: CACHED_FOLDERS });

  constructor(root: string, corpus: string | null) {
    this.#root = root;
    this.#corpus = corpus;
  }

  /** For an entry of a folder that is walked. */
  async ofEntry(path: string, isFolder: boolean): Promise<string | undefined> {
    if (basename(path).startsWith('.')) return `a hidden ${isFolder ? 'folder' : 'file'}`;
    const kind = isFolder ? kindOfFolder(path) : undefined;
    if (kind) return kind;
    const file = ignoredBy(await this.gitignoresIn(dirname(path)), path, isFolder);
    return file && `named in ${relative(this.#root, file).split(sep).join('/')}`;
  }

  /** A link is followed only to where the walk would come without it. */
  async ofLinkTo(target: string, isFolder: boolean): Promise<string | undefined> {
    if (!isInside(this.#root, target)) return 'a link that leads out of the folder';
    let path = this.#root;
    for (const name of relative(this.#root, target).split(sep).filter(Boolean)) {
      path = join(path, name);
      const cause = path === this.#corpus ? 'the corpus' : await this.ofEntry(path, isFolder || path !== target);
      if (cause) return `a link ${path === target ? 'to' : 'into'} what is passed over: ${cause}`;
    }
  }

  async gitignoresIn(folder: string): Promise<Gitignores> {
    let found = this.#gitignores.get(folder);
    if (found) return found;
    found = folder === this.#root ? [] : gitignoresWithin(folder, await this.gitignoresIn(dirname(folder)));
    if (lstatSync(join(folder, GITIGNORE), { throwIfNoEntry: false })) found = await withGitignoreOf(folder, found);
    this.#gitignores.set(folder, found);
    return found;
  }
}
