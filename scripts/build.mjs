// Compiles pipeline/ into dist/. Plain JavaScript, because it runs before anything is compiled.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
// `npm install PATH` builds a folder without installing what that needs.
if (!existsSync('node_modules/typescript')) {
  const install = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --global=false --prefix .';
  spawnSync(install, { shell: true, stdio: ['ignore', 2, 2] });
}

const { bundleEntries, bundleReport } = await import('./bundle.mjs');
const { writeTypes } = await import('./types.mjs');
rmSync('dist', { recursive: true, force: true });
await Promise.all([writeTypes(), bundleEntries(), bundleReport()]);
chmodSync('dist/cli/main.js', 0o755);
writeFileSync('dist/.built', '');
