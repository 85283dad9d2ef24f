import { spawn } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { LOCAL, ROOT, workspace } from '../support/corpus.ts';

export function examplesIn(name) {
  const blocks = readFileSync(join(ROOT, 'docs', name), 'utf8').matchAll(/^```(js|sh)\n(.*?)^```$/gms);
  return [...blocks].map(([, language, code]) => ({ language, code }));
}

/** The built package, allowed to dial loopback. */
const PACKAGE = `import * as real from 'INDEX';
export * from 'INDEX';
const local = (options) => ({ ...${JSON.stringify(LOCAL)}, ...options });
export const fetchPage = (url, options) => real.fetchPage(url, local(options));
export const readPage = (url, options) => real.readPage(url, local(options));
export const createHandler = (options) => real.createHandler(local(options));
export const runPipeline = (request) => real.runPipeline({ ...request, options: local(request.options) });
`.replaceAll('INDEX', pathToFileURL(join(ROOT, 'dist/index.js')));

/** Runs an example as it is written, but with a test's site for example.com and a free port for 8080. */
export function startExample({ language, code }, site, port = 0, space = workspace()) {
  space.write('node_modules/corpusmill/package.json', '{"type": "module", "exports": "./index.js"}');
  space.write('node_modules/corpusmill/index.js', PACKAGE);
  const offline =
    'case $1 in ingest | filter | export | sample | search | push) local= ;; *) local="--allow-net 127.0.0.0/8 --fast" ;; esac';
  const command = `${offline}\nexec '${process.execPath}' '${join(ROOT, 'dist/cli/main.js')}' "$@" $local`;
  chmodSync(space.write('bin/corpusmill', `#!/bin/sh\n${command}\n`), 0o755);
  const source = code.replaceAll('8080', port).replaceAll('https://example.com', site.origin);
  const [program, ...args] =
    language === 'js' ? [process.execPath, space.write('example.mjs', source)] : ['bash', '-ec', source.trim()];
  const PATH = join(space.folder, 'bin') + delimiter + process.env.PATH;
  const child = spawn(program, args, { cwd: space.folder, env: { ...process.env, PATH, KEY: 'key', no_proxy: '*' } });
  onTestFinished(() => void child.kill('SIGTERM'));
  const status = new Promise((resolve) => child.on('close', resolve));
  const ended = Promise.all([status, text(child.stdout), text(child.stderr)]).then(([status, stdout, stderr]) => {
    if (status !== 0) throw new Error(`The example ended with ${status}: ${stderr}`);
    return stdout;
  });
  return { child, ended };
}
