// Peers are installed on first use, outside the project: in CORPUSMILL_PEERS, or the system's temporary folder.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PEERS = process.env.CORPUSMILL_PEERS ?? join(tmpdir(), 'corpusmill-peers');

/** The packages of each Python environment. */
const ENVIRONMENTS = {
  python: ['scrapy', 'datasketch'],
  tables: ['pyarrow', 'python-duckdb', 'numpy'],
  datasets: ['datasets'],
};

const fromConda = (environment: string): string[] => [
  '--quiet',
  '--yes',
  '--prefix',
  join(PEERS, environment),
  '--channel',
  'conda-forge',
];

const sourceOf = (script: string): string => fileURLToPath(new URL(`../peers/${script}`, import.meta.url));

function install(program: string, words: string[]): void {
  console.error(`Installing peers in ${PEERS}…`);
  execFileSync(program, words, { stdio: ['ignore', 2, 2] });
}

/** The command that runs one of the scripts in `bench/peers`. */
export function pythonPeer(script: string, environment: keyof typeof ENVIRONMENTS = 'python'): string[] {
  const python = join(PEERS, environment, 'bin', 'python');
  if (!existsSync(python)) install('micromamba', ['create', ...fromConda(environment), ...ENVIRONMENTS[environment]]);
  return [python, '-B', sourceOf(script)];
}

/** Adds Trafilatura to the Python peers, and says whether it could: not every mirror of conda-forge has it. */
export function withTrafilatura(): boolean {
  const isThere = (): boolean => existsSync(join(PEERS, 'python', 'bin', 'trafilatura'));
  if (!isThere())
    spawnSync('micromamba', ['install', ...fromConda('python'), 'trafilatura'], { stdio: ['ignore', 2, 2] });
  return isThere();
}

const NODE_PEERS = join(PEERS, 'node');

/** The folder of a package, which may be named with a version. */
export function nodePackage(name: string): string {
  const folder = join(NODE_PEERS, 'node_modules', name.replace(/(?<=.)@.*/, ''));
  mkdirSync(NODE_PEERS, { recursive: true });
  if (!existsSync(folder)) install('npm', ['install', '--prefix', NODE_PEERS, '--no-audit', '--no-fund', name]);
  return folder;
}

export function nodePeer(script: string, ...names: string[]): string[] {
  for (const name of names) nodePackage(name);
  copyFileSync(sourceOf(script), join(NODE_PEERS, script));
  return [process.execPath, join(NODE_PEERS, script)];
}

/** The folder of corpusmill as it was at a commit. */
function builtAt(commit: string): string {
  const release = join(PEERS, commit);
  if (existsSync(join(release, 'dist'))) return release;
  rmSync(release, { recursive: true, force: true });
  install('git', ['clone', '--quiet', '--no-checkout', fileURLToPath(new URL('../..', import.meta.url)), release]);
  execFileSync('git', ['checkout', '--quiet', commit], { cwd: release });
  execFileSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd: release, stdio: ['ignore', 2, 2] });
  return release;
}

/** The release that is compared with. CORPUSMILL_BASELINE may name a copy of it that is built already. */
export const BASELINE = '01e8b1d';
export const baseline = (): string => resolve(process.env.CORPUSMILL_BASELINE ?? builtAt(BASELINE));
