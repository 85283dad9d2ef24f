import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { scriptJson } from './bounds.ts';
import type { ReportData } from './data.ts';

const { resolve } = createRequire(import.meta.url);

/** Line ends as an HTML parser leaves them, since the policy's hashes are of what it has parsed. */
function textAt(path: string, base: string | URL): string {
  return readFileSync(new URL(path, base), 'utf8').replace(/\r\n?/g, '\n');
}

/** The build joins the files of page/ into these. */
function built(name: string): string {
  return textAt(`../../../dist/export/report/${name}`, import.meta.url);
}

/** Neither package exports its build for browsers. Chart.js has its licence notice in the file. */
function libraries(): string[] {
  const [chart, diff] = ['chart.js', 'diff/package.json'].map((name) => pathToFileURL(resolve(name)));
  const scripts = [
    textAt('chart.umd.min.js', chart),
    `/*! jsdiff\n${textAt('LICENSE', diff)}*/\n${textAt('dist/diff.min.js', diff)}`,
  ];
  return scripts.map((script) => script.replace(/\/\/# sourceMappingURL=\S+\s*$/, ''));
}

function allowed(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

/** The whole page. Nothing from the corpus is in its markup: it comes as JSON, and the script sets it as text. */
export function reportHtml(data: ReportData): string {
  const [style, script, imported] = [built('page.css'), built('page.js'), libraries()];
  const policy = [
    "default-src 'none'",
    `script-src ${[...imported, script].map(allowed).join(' ')}`,
    `style-src ${allowed(style)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Corpus report</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. The totals are also in export/README.md.</noscript>
<script type="application/json" id="data">${scriptJson(data)}</script>
${imported.map((library) => `<script>${library}</script>`).join('\n')}
<script type="module">${script}</script>
</body>
</html>
`;
}
