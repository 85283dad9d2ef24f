// Writes the library's types into dist/. `npm run typecheck` checks them, so the build does not.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const TSC = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc');

/** Copies what index.d.ts leads to. The other declarations name packages that a user does not have. */
function copyPublic(folder) {
  const names = new Set(['index.d.ts']);
  for (const name of names) {
    cpSync(join(folder, name), join('dist', name));
    const imports = readFileSync(join(folder, name), 'utf8').matchAll(
      /(?:from |import ?\(?)['"](\.[^'"]*)\.[jt]s['"]/g,
    );
    for (const [, path] of imports) names.add(join(dirname(name), `${path}.d.ts`));
  }
}

export async function writeTypes() {
  const folder = mkdtempSync(join(tmpdir(), 'corpusmill-types-'));
  try {
    // Standard output is kept for the results of the command that follows.
    const tsc = spawn(process.execPath, [TSC, '-p', 'tsconfig.build.json', '--outDir', folder], {
      stdio: ['ignore', 2, 2],
    });
    const [status] = await once(tsc, 'exit');
    if (status !== 0) throw new Error('The types could not be written.');
    copyPublic(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
