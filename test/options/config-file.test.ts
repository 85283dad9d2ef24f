import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseConfigFile } from '../../pipeline/options/config-file.ts';
import { workspace } from '../support/corpus.ts';

const parse = (text) => parseConfigFile('sites.yaml', Buffer.from(text));

const CLEAN = `min-length: 50
language: [en, no]
sites:
  - url: https://example.com/docs/
    max-pages: 10
    exclude: ['/docs/v1/**']
  - url: https://example.org/
`;

test.each([
  ['clean', CLEAN],
  ['with a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['with a comment after a value', CLEAN.replace('50', '50 #short')],
  ['with no-break spaces', CLEAN.replaceAll(' ', '\u00a0')],
  ['with CR alone', CLEAN.replaceAll('\n', '\r')],
  ['in UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['under a comment and a marker', `# Our sites\n\n---\n${CLEAN}`],
  [
    'with other spellings',
    CLEAN.replace('min-length', 'Min_Length').replace('max-pages', 'maxPages').replace('url:', 'URL:'),
  ],
  [
    'with values as on a command line',
    CLEAN.replace('50', '"50"')
      .replace('[en, no]', 'EN,no')
      .replace(/\['(.*)'\]/, '$1'),
  ],
  ['with a bare address', CLEAN.replace('url: https://example.org/', 'example.org')],
  ['with a merge', CLEAN.replace('max-pages: 10', '<<: {max-pages: 10}')],
  [
    'as JSON',
    '{\n\t"min-length": 50, "language": ["en", "no"], "sites": [\n\t\t{"url": "https://example.com/docs/", "max-pages": 10, "exclude": ["/docs/v1/**"]},\n\t\t{"url": "https://example.org/"}]}',
  ],
])('a file %s gives the same settings', (_, text) => {
  expect(parse(text)).toEqual({
    options: { minLength: 50, language: ['en', 'no'] },
    sites: [
      { url: 'https://example.com/docs/', landings: [], options: { maxPages: 10, exclude: ['/docs/v1/**'] } },
      { url: 'https://example.org/', landings: [], options: {} },
    ],
  });
});

const site = (line) => `rate: 1\nsites:\n  - url: example.com\n    ${line}\n`;

test.each([
  ['rate: 1\ndeth: 3', /line 2: there is no key "deth"\. Did you mean depth\?/],
  ['site:\n  - url: example.com', /line 1: .*Did you mean sites\?/],
  [site('exlude: [a]'), /line 4: .*Did you mean exclude\?/],
  [site('scope: prefx'), /line 4: scope needs one of host, domain, prefix, not "prefx"\. Did you mean prefix\?/],
  [site('depth: -1'), /line 4: depth needs a whole number/],
  [site('depth: {max: 3}'), /line 4: depth needs .*not \{"max":3\}/],
  [site('threshold: 0.9'), /line 4: threshold holds for the whole corpus/],
  [site('select: #main'), /line 4: put quotes around a selector with #/],
  [site('remove: main #ad'), /line 4: put quotes around a selector with #/],
  [site('depth:'), /line 4: depth has no value/],
  [site('select: "example.com=main"'), /line 4: .*without HOST=/],
  [site('exclude: [*.pdf]'), /line 4: put quotes around \*\.pdf/],
  [site('url: example.org'), /line 4: .*unique/],
  ['depth: 1\nDepth: 2', /line 2: depth is given twice/],
  ['max-pages: 5', /line 1: .*under a site, or as the flag --max-pages/],
  ['plugin: evil.mjs', /line 1: plugin cannot stand here\. Give it as the flag --plugin/],
  ['allow-net: 10.0.0.0/8', /as the flag --allow-net/],
  ['sites:\n  - depth: 1', /line 2: this site needs a url/],
  ['sites:\n  - url: file:notes/', /line 2: "file:notes\/" is no http or https URL/],
  ['sites:\n  - example.com\n  - https://example.com/', /line 3: .* is listed twice/],
  ['sites:\n  - example.com\n  -\n', /line 3: null is no http/],
  ['sites:\n  url: example.com', /line 1: sites needs a list/],
  ['sites:\n', /line 1: sites needs a list/],
  ['sites:\n\t- url: example.com', /line 2: .*Tabs are not allowed/],
  ['```yaml\ndepth: 1\n```', /line 1: "```yaml" is not valid YAML/],
  ['# Nothing\n', /line 1: expected options and sites/],
  ['https://example.com/\nhttps://example.org/\n', /line 1: expected options and sites/],
])('%j is refused with its line', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('a wrong or missing file is status 2, and nothing is written', async () => {
  const space = workspace();
  space.write('sites.yaml', site('deth: 3'));
  const refusal = (file) => space.cli(['crawl', '--config', file]);
  expect(await refusal('sites.yaml')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('sites.yaml, line 4'),
  });
  expect(await refusal('absent.yaml')).toMatchObject({ status: 2, stderr: expect.stringContaining('no such file') });
  expect(readdirSync(space.folder)).toEqual(['sites.yaml']);
});
