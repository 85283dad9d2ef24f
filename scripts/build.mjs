// Compiles pipeline/ into dist/. Plain JavaScript, because it runs before anything is compiled.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
// `npm install PATH` builds a folder without installing what that needs.
if (!existsSync('node_modules/typescript')) {
  const install = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --global=false --prefix .';
  spawnSync(install, { shell: true, stdio: ['ignore', 2, 2] });
}
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc');

rmSync('dist', { recursive: true, force: true });
// Standard output is kept for the results of the command that follows.
const { status } = spawnSync(process.execPath, [tsc, '-p', 'tsconfig.build.json'], { stdio: ['ignore', 2, 2] });
if (status !== 0) process.exit(status ?? 1);

const { bundleEntries, bundleReport } = await import('./bundle.mjs');
await Promise.all([bundleEntries(), bundleReport()]);
chmodSync('dist/cli/main.js', 0o755);
writeFileSync('dist/.built', '');
