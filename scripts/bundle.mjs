// What the build bundles: the report's page, and the entry points whose start a user waits for.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import * as esbuild from 'esbuild';
import * as rolldown from 'rolldown';

/** Node takes about a millisecond to load a module, and these have hundreds. All other packages stay outside. */
const INLINED =
  /^(?:@exodus\/bytes|apache-arrow|csv-parse|dom(?:elementtype|handler|utils|-serializer)|encoding-sniffer|entities|flatbuffers|htmlparser2|json-with-bigint|kysely|picomatch|tslib|zod)(?:\/|$)/;

/** The licence and any notice of each package that went into a bundle. */
function licencesOf(inputs) {
  const folders = inputs.flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path.replaceAll('\\', '/')) ?? [],
  );
  return [...new Set(folders)].sort().map((folder) => {
    const names = readdirSync(folder).filter((name) => /^(?:licen[cs]e|notice)/i.test(name));
    if (names.length === 0) throw new Error(`${folder} has no licence file to go with its code.`);
    const texts = names.map((name) => readFileSync(join(folder, name), 'utf8'));
    return `${folder.replace(/.*node_modules\//, '')}\n${texts.join('\n')}`;
  });
}

/** report.html inlines one script and one style sheet. Each library in the script keeps its licence with it. */
export async function bundleReport() {
  const { metafile } = await esbuild.build({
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
  const comments = licencesOf(Object.keys(metafile.inputs)).map((licence) => `/*! ${licence}*/\n`);
  writeFileSync(script, comments.join('') + readFileSync(script, 'utf8'));
}

const ENTRIES = ['cli/main', 'engine/threads/thread'];

/**
 * Replaces the compiler's files of the command and of its threads. The library stays a module for each source file.
 * esbuild would make a `var` of each top-level `const`, which V8 then cannot fold into the code that it compiles.
 */
export async function bundleEntries() {
  const { output } = await rolldown.build({
    input: Object.fromEntries(ENTRIES.map((name) => [name, `./pipeline/${name}.ts`])),
    platform: 'node',
    external: (name) => /^[\w@]/.test(name) && !isAbsolute(name) && !INLINED.test(name),
    transform: { target: 'node20' },
    output: { dir: 'dist', format: 'esm', chunkFileNames: 'bundle/[name]-[hash].js', comments: false },
  });
  const licences = licencesOf(output.flatMap(({ moduleIds = [] }) => moduleIds));
  writeFileSync('dist/bundle/LICENSES.txt', licences.join(`\n${'-'.repeat(80)}\n`));
}
