// What the build bundles: the report's page, and the entry points whose start a user waits for.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Node takes about a millisecond to load a module, and these have hundreds. All other packages stay outside. */
const INLINED =
  /^(?:@exodus\/bytes|apache-arrow|csv-parse|dom(?:elementtype|handler|utils|-serializer)|encoding-sniffer|entities|flatbuffers|htmlparser2|json-with-bigint|kysely|picomatch|tslib|zod)(?:\/|$)/;

/** The licence and any notice of each package that went into a bundle. */
function licencesIn({ inputs }) {
  const folders = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)].sort().map((folder) => {
    const names = readdirSync(folder).filter((name) => /^(?:licen[cs]e|notice)/i.test(name));
    if (names.length === 0) throw new Error(`${folder} has no licence file to go with its code.`);
    const texts = names.map((name) => readFileSync(join(folder, name), 'utf8'));
    return `${folder.replace(/.*node_modules\//, '')}\n${texts.join('\n')}`;
  });
}

/** report.html inlines one script and one style sheet. Each library in the script keeps its licence with it. */
export async function bundleReport() {
  const { metafile } = await build({
    entryPoints: ['main.ts', 'main.css'].map((name) => ({ in: `pipeline/export/report/page/${name}`, out: 'page' })),
    outdir: 'dist/export/report',
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    legalComments: 'none',
    metafile: true,
  });
  const script = 'dist/export/report/page.js';
  const comments = licencesIn(metafile).map((licence) => `/*! ${licence}*/\n`);
  writeFileSync(script, comments.join('') + readFileSync(script, 'utf8'));
}

const leaveOut = {
  name: 'leave-out',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[\w@]/ }, ({ path, kind }) =>
      kind === 'entry-point' || INLINED.test(path) ? null : { external: true },
    ),
};

/** Replaces the compiler's files of the command and of its threads. The library stays a module for each source file. */
export async function bundleEntries() {
  const { metafile } = await build({
    entryPoints: ['pipeline/cli/main.ts', 'pipeline/engine/threads/thread.ts', 'pipeline/crawl/ingest/seal-thread.ts'],
    outbase: 'pipeline',
    outdir: 'dist',
    chunkNames: 'bundle/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    legalComments: 'none',
    metafile: true,
    plugins: [leaveOut],
  });
  writeFileSync('dist/bundle/LICENSES.txt', licencesIn(metafile).join(`\n${'-'.repeat(80)}\n`));
}
