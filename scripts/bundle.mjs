// Bundles the code of dist/. A package in `dependencies` stays outside, and any other goes in with its licence.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import * as esbuild from 'esbuild';
import * as rolldown from 'rolldown';
import { licencesOf } from './licences.mjs';

const require = createRequire(import.meta.url);
const { dependencies, optionalDependencies } = require('../package.json');
const INSTALLED = Object.keys({ ...dependencies, ...optionalDependencies });
const staysOutside = (name) => isBuiltin(name) || INSTALLED.some((own) => `${name}/`.startsWith(`${own}/`));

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

/** The command, the library, and each script that the source starts by its path, as a thread or a process. */
function entries() {
  const started = readdirSync('pipeline', { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .flatMap((name) => [...readFileSync(join('pipeline', name), 'utf8').matchAll(/builtFile\('([^']+)\.js'\)/g)])
    .map(([, name]) => name);
  return Object.fromEntries(['cli/main', 'index', ...started].map((name) => [name, `./pipeline/${name}.ts`]));
}

/** How the source loads a package at the moment when it is needed, where it cannot wait for an `import()`. */
const LATE_REQUIRE = /(?<=(?:\brequire|\bload|createRequire\(import\.meta\.url\))\(\s*')[\w@][^']*(?=')/g;

/** Points each such call at a file in dist/vendor/, and adds the package's name to `names`. */
function redirectRequires(names) {
  const redirect = (name) => {
    if (staysOutside(name)) return name;
    names.add(name);
    return `#dist/vendor/${name}.cjs`;
  };
  return {
    name: 'redirect-requires',
    transform: {
      filter: { id: /\.ts$/, code: 'createRequire' },
      handler: (code) => code.replace(LATE_REQUIRE, redirect),
    },
  };
}

/** Makes one CommonJS file of each package. Returns the files that went in. */
async function bundleRequired(names) {
  const { metafile } = await esbuild.build({
    entryPoints: names.map((name) => ({ in: require.resolve(name), out: name })),
    outdir: 'dist/vendor',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: INSTALLED,
    legalComments: 'none',
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

/** PDF.js loads these by their paths. The two folders hold licences of their own. */
function copyPdfJsFiles() {
  const from = dirname(createRequire(require.resolve('pdf-parse')).resolve('pdfjs-dist/package.json'));
  cpSync(join(from, 'legacy/build/pdf.worker.min.mjs'), 'dist/vendor/pdfjs/worker.mjs');
  for (const name of ['cmaps', 'standard_fonts'])
    cpSync(join(from, name), `dist/vendor/pdfjs/${name}`, { recursive: true });
}

/** esbuild would make a `var` of each top-level `const`, which V8 then cannot fold into the code that it compiles. */
export async function bundleEntries() {
  const required = new Set();
  const { output } = await rolldown.build({
    input: entries(),
    platform: 'node',
    external: staysOutside,
    plugins: [redirectRequires(required)],
    // CommonJS packages expect a `__dirname`.
    transform: { target: 'node20', define: { __dirname: 'import.meta.dirname' } },
    output: { dir: 'dist', format: 'esm', chunkFileNames: 'bundle/[name]-[hash].js', comments: false },
  });
  copyPdfJsFiles();
  const inputs = [...output.flatMap(({ moduleIds = [] }) => moduleIds), ...(await bundleRequired([...required]))];
  writeFileSync('dist/LICENSES.txt', licencesOf(inputs).join(`\n${'-'.repeat(80)}\n`));
}
