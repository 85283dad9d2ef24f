import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/corpus.ts';

// A checkout has the devDependencies too, so no other test would notice that dist/ needs one.

const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json')));
const INSTALLED = Object.keys({ ...dependencies, ...optionalDependencies });
/** BullMQ asks for the first two only with a queue in Redis. `debug` tries the last, and does without. */
const NEEDLESS = ['ioredis', '@valkey/valkey-glide', 'supports-color'];

const STATEMENT = /^(?:import|export)\b(?:[^'"`;=]*?\bfrom)? ?['"]([^'"]+)['"];/gm;
// After a backtick it is text, from which Ajv writes code for others.
const CALL =
  /(?<![`\w]|[^.]\.)(?:import|(?:_*require|load)(?:\$\d+)?(?:\(\))?)(?:\.resolve)?\(\s*['"`]([^'"`]+)['"`]\s*\)/g;
const CALL_AT_ONCE = /createRequire[\w$]*\([\w.]+\)(?:\.resolve)?\(\s*['"`]([^'"`]+)['"`]/g;

const imports = readdirSync(join(ROOT, 'dist'), { recursive: true })
  .filter((file) => /\.(?:[cm]?js|d\.ts)$/.test(file))
  .flatMap((file) => {
    const code = readFileSync(join(ROOT, 'dist', file), 'utf8');
    return [STATEMENT, CALL, CALL_AT_ONCE].flatMap((form) =>
      [...code.matchAll(form)].map(([, name]) => ({ file, name })),
    );
  });
const ofPackages = imports.filter(({ name }) => /^[\w@]/.test(name) && !isBuiltin(name));
const packageOf = ({ name }) => /^(?:@[^/]+\/)?[^/]+/.exec(name)[0];

test('dist/ imports no package that an install lacks', () => {
  expect(ofPackages.filter((found) => ![...INSTALLED, ...NEEDLESS].includes(packageOf(found)))).toEqual([]);
});

test('dist/ imports every dependency', () => {
  expect(INSTALLED.filter((name) => !ofPackages.map(packageOf).includes(name))).toEqual([]);
});

test('each bundled package that is required late is there', () => {
  const late = imports.filter(({ name }) => name.startsWith('#dist/vendor/'));
  expect(late).not.toEqual([]);
  expect(late.filter(({ name }) => !existsSync(join(ROOT, name.slice(1))))).toEqual([]);
});

test('bundled code and data have their licences', () => {
  const lines = readFileSync(join(ROOT, 'dist/LICENSES.txt'), 'utf8').split('\n');
  expect(['pdfjs-dist', 'fastify', 'ajv', 'libphonenumber-js'].filter((name) => !lines.includes(name))).toEqual([]);
  for (const file of ['cmaps/LICENSE', 'standard_fonts/LICENSE_FOXIT'])
    expect(existsSync(join(ROOT, 'dist/vendor/pdfjs', file))).toBe(true);
});
