import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { builtFile } from '../../corpus/built.ts';
import { scriptJson } from './bounds.ts';
import type { ReportData } from './data.ts';

/** A bundle of page/, with line ends as an HTML parser leaves them: the policy's hashes are of what it has parsed. */
function bundle(name: string): string {
  return readFileSync(builtFile(`export/report/${name}`), 'utf8').replace(/\r\n?/g, '\n');
}

function allowed(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

/** The whole page. Nothing from the corpus is in its markup: it comes as JSON, and the script sets it as text. */
export function reportHtml(data: ReportData): string {
  const style = bundle('page.css');
  const script = bundle('page.js');
  const policy = [
    "default-src 'none'",
    `script-src ${allowed(script)}`,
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
<script type="module">${script}</script>
</body>
</html>
`;
}
