// Compiles pipeline/ into dist/. Plain JavaScript, because it runs before anything is compiled.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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
if (existsSync('dist/cli/main.js')) chmodSync('dist/cli/main.js', 0o755);

// The report inlines one script and one style sheet. Joined in one module, its files need no imports.
const PAGE = 'export/report/page';
const namesOf = (folder, extension) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(extension))
    .sort();
const joined = (folder, names) => names.map((name) => readFileSync(join(folder, name), 'utf8')).join('\n');
const modules = [...namesOf(`dist/${PAGE}`, '.js').filter((name) => name !== 'main.js'), 'main.js'];
writeFileSync(`dist/${PAGE}.js`, joined(`dist/${PAGE}`, modules).replace(/^import .*$/gm, ''));
writeFileSync(`dist/${PAGE}.css`, joined(`pipeline/${PAGE}`, namesOf(`pipeline/${PAGE}`, '.css')));
rmSync(`dist/${PAGE}`, { recursive: true });
writeFileSync('dist/.built', '');
