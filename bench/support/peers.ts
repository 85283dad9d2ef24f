// Peers are installed on first use, outside the project: in CORPUSMILL_PEERS, or the system's temporary folder.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PEERS = process.env.CORPUSMILL_PEERS ?? join(tmpdir(), 'corpusmill-peers');

const FROM_CONDA = ['--quiet', '--yes', '--prefix', join(PEERS, 'python'), '--channel', 'conda-forge'];

const sourceOf = (script: string): string => fileURLToPath(new URL(`../peers/${script}`, import.meta.url));

function install(program: string, words: string[]): void {
  console.error(`Installing peers in ${PEERS}…`);
  execFileSync(program, words, { stdio: ['ignore', 2, 2] });
}

/** The command that runs one of the scripts in `bench/peers`. */
export function pythonPeer(script: string): string[] {
  const python = join(PEERS, 'python', 'bin', 'python');
  if (!existsSync(python)) install('micromamba', ['create', ...FROM_CONDA, 'scrapy', 'datasketch']);
  return [python, '-B', sourceOf(script)];
}

/** Adds Trafilatura to the Python peers, and says whether it could: not every mirror of conda-forge has it. */
export function withTrafilatura(): boolean {
  const isThere = (): boolean => existsSync(join(PEERS, 'python', 'bin', 'trafilatura'));
  if (!isThere()) spawnSync('micromamba', ['install', ...FROM_CONDA, 'trafilatura'], { stdio: ['ignore', 2, 2] });
  return isThere();
}

export function nodePeer(script: string, ...names: string[]): string[] {
  const folder = join(PEERS, 'node');
  mkdirSync(folder, { recursive: true });
  if (!names.every((name) => existsSync(join(folder, 'node_modules', name))))
    install('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', ...names]);
  copyFileSync(sourceOf(script), join(folder, script));
  return [process.execPath, join(folder, script)];
}
