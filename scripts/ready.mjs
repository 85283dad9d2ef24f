// Makes a checkout runnable: installs and compiles whatever is missing or out of date.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  console.error('Installing dependencies…');
  run('npm ci --include=dev --ignore-scripts --no-audit --no-fund');
}
const built = modified('dist/.built');
const sources = readdirSync('pipeline', { recursive: true }).map((name) => join('pipeline', name));
// The build holds copies of packages, so new versions of those outdate it too.
if ([...sources, 'package-lock.json'].some((path) => modified(path) > built)) run('node scripts/build.mjs');
