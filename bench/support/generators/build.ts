import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Markup } from '../fidelity.ts';
import { PEERS } from '../peers.ts';
import { pageByPage, referencesIn, type Site, serveFolder } from '../site.ts';

/** How a generator makes a site in the folder `out`. */
export interface Recipe {
  /** Its folder among the peers. */
  name: string;
  /** From npm, each with its version. */
  packages?: string[];
  debianPackages?: string[];
  /** Texts by their path. */
  files: Record<string, string>;
  /** A shell command. */
  command: string;
}

/** Gives the folder of the site. It is built on first use, and again when its recipe has changed. */
export function built(recipe: Recipe): string {
  const { name, packages = [], debianPackages = [], files, command } = recipe;
  const folder = join(PEERS, 'generators', name);
  const stamp = join(folder, 'recipe.sha256');
  const digest = createHash('sha256').update(JSON.stringify(recipe)).digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return join(folder, 'out');

  if (!debianPackages.every((own) => existsSync(`/usr/share/doc/${own}`)))
    throw new Error(`First run: apt-get install ${debianPackages.join(' ')}`);
  console.error(`Building a site in ${folder}…`);
  mkdirSync(folder, { recursive: true });
  for (const entry of readdirSync(folder))
    if (!/^(node_modules|package.*\.json)$/.test(entry)) rmSync(join(folder, entry), { recursive: true });
  const env = { ...process.env, PATH: `${join(folder, 'node_modules/.bin')}:${process.env.PATH}` };
  const run = (program: string, ...words: string[]) =>
    execFileSync(program, words, { cwd: folder, env, stdio: ['ignore', 2, 2] });
  if (!packages.every((own) => isInstalled(folder, own)))
    run('npm', 'install', '--prefix', folder, '--no-audit', '--no-fund', '--ignore-scripts', ...packages);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  run('sh', '-ec', command);
  writeFileSync(stamp, digest);
  return join(folder, 'out');
}

function isInstalled(folder: string, nameAndVersion: string): boolean {
  const [name, version] = nameAndVersion.split(/(?!^)@/);
  const manifest = join(folder, 'node_modules', name, 'package.json');
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
}

/** A site whose HTML files hold its text. It is crawled from its front page. */
export function staticSite(generator: string, recipe: () => Recipe, markup: Markup): Site {
  return {
    generator,
    async open() {
      const folder = built(recipe());
      const origin = await serveFolder(folder);
      return { seeds: [`${origin}/`], judge: pageByPage(referencesIn(folder, origin, markup)) };
    },
  };
}
