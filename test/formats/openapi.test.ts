import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { detectFormat, refuseEarly } from '../../pipeline/formats/detect.ts';
import { FORMATS } from '../../pipeline/formats/index.ts';
import { extract, fetchPage } from '../../pipeline/index.ts';
import { LOCAL, workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const HEADING = '## `DELETE /sacks/{id}`: Delete a sack';
/** Its keys are sorted, so its version comes after the first kilobytes. */
const sorted = (topic = 'mill') => ({
  components: { schemas: { Sack: { description: prose(topic).repeat(10) } } },
  info: { title: 'Mill API', version: '1' },
  openapi: '3.1.0',
  paths: { '/sacks/{id}': { delete: { summary: 'Delete a sack' } } },
});
const [JSON_FILE, YAML_FILE] = [JSON.stringify(sorted()), stringify(sorted())];
const served = (type, body) => ({ headers: { 'content-type': type }, body });

test.each([
  ['application/json', JSON_FILE],
  ['application/hal+json', `\ufeff${JSON_FILE}`],
  ['application/vnd.oai.openapi+json;version=3.0', JSON_FILE],
  ['text/html', JSON_FILE],
  ['application/json', Buffer.from(`\ufeff${JSON_FILE}`, 'utf16le')],
  ['application/x-yaml', YAML_FILE],
  ['text/yaml', `${'# A line of its licence.\n'.repeat(100)}---\n${YAML_FILE}`],
  ['text/plain', YAML_FILE.replaceAll('\n', '\r\n')],
  ['application/octet-stream', YAML_FILE],
])('a description without an extension is read as %s (%#)', async (type, body) => {
  const site = await serveSite({ '/v3/api-docs': served(type, body) });
  expect((await fetchPage(site.url('/v3/api-docs'), LOCAL)).markdown).toContain(HEADING);
});

test.each([
  ['application/json', '{"name": "a", "info": 1, "dependencies": {"swagger": "2.0.1"}}', 'unsupported-type'],
  ['application/json', `${JSON_FILE}\n${JSON_FILE}\n`, 'unsupported-type'],
  ['application/yaml', 'asyncapi: 3.0.0\ninfo: {}', 'unsupported-type'],
  ['text/plain', `# How to start\n\n\`\`\`yaml\n${YAML_FILE}\`\`\`\n`, 'text'],
  ['text/markdown', '---\nopenapi: 3.0.0\ninfo: a\n---\nSome words.', 'markdown'],
  ['text/html', `<pre>\n${YAML_FILE}</pre>`, 'html'],
])('what only resembles one stays what it is, as %s (%#)', (type, body, expected) => {
  const found = detectFormat('https://example.com/a', type, Buffer.from(body), FORMATS);
  expect(found.name ?? found.reason).toBe(expected);
});

test.each(['[{"info": 1}', '{"rows": [{"info": 1}', 'name: build\non: push\n'])('the download of %j stops', (start) => {
  expect(refuseEarly('https://example.com/a', 'application/json', Buffer.from(start), false, FORMATS)).toEqual({
    reason: 'unsupported-type',
    detail: 'application/json',
  });
});

test('a plug-in that reads JSON keeps all of it', () => {
  const own = { name: 'own', mediaTypes: ['application/json'], extensions: [] };
  expect(detectFormat('https://example.com/a', 'application/json', Buffer.from(JSON_FILE), [own, ...FORMATS])).toBe(
    own,
  );
});

test('a viewer leads the crawl to its file, whose chunks name their operation', async () => {
  const file = { ...sorted(), paths: { '/sacks': { get: { description: prose('sacks').repeat(5) } } } };
  file.components.schemas.Other = { $ref: '/other.json' };
  const site = await serveSite({
    '/': page('docs').replace('</body>', '<redoc spec-url="/spec"></redoc></body>'),
    '/spec': served('application/json', JSON.stringify(file)),
  });
  const space = workspace();
  await space.crawl(site.url());
  expect(space.documents().find(({ url }) => url === site.url('/spec'))).toMatchObject({
    title: 'Mill API',
    extractor: 'openapi',
    content_type: 'application/vnd.oai.openapi',
    quality_flags: expect.arrayContaining(['partial']),
  });
  expect(site.pages()).not.toContain('/other.json');
  const { chunks } = await extract(JSON.stringify(file), { url: site.url('/spec'), chunk: 128 });
  expect(chunks.filter(({ headings }) => headings.includes('GET /sacks')).length).toBeGreaterThan(2);
});

test('ingest and read tell descriptions from data sets and other YAML', async () => {
  const space = workspace();
  space.write('in/a.json', JSON.stringify(sorted('rivers')));
  space.write('in/b.yml', stringify(sorted('bridges')));
  space.write('in/api-docs', JSON.stringify(sorted('ferries')));
  space.write('in/rows.json', JSON.stringify({ info: 'a row', text: prose('rows') }));
  space.write('in/ci.yaml', 'tags: [a]\njobs: {}\n');
  await space.ingest(join(space.folder, 'in'));
  expect(
    space
      .documents()
      .map(({ extractor }) => extractor)
      .sort(),
  ).toEqual(['openapi', 'openapi', 'openapi', 'text']);
  expect(space.drops()).toMatchObject([{ url: 'file:in/ci.yaml', reason: 'unsupported-type' }]);
  expect((await space.cli(['read', join(space.folder, 'in/b.yml')])).stdout).toContain(HEADING);
});

test('a description over --max-bytes is too large, and no data set', async () => {
  const space = workspace();
  const file = space.write('a.json', JSON.stringify({ openapi: '3.0.0', info: {}, ...sorted() }));
  await space.ingest([file, space.write('b.txt', 'Short.')], { maxBytes: 2000 });
  expect(space.drops()).toContainEqual(expect.objectContaining({ url: 'file:a.json', reason: 'too-large' }));
});

test('a corpus that was made without the format takes up what it refused', async () => {
  const site = await serveSite({ '/': page('docs', ['/spec']), '/spec': served('application/json', JSON_FILE) });
  const space = workspace();
  const format = FORMATS.pop();
  try {
    await space.crawl(site.url());
    await space.ingest([
      space.write('a.json', JSON.stringify(sorted('rivers'))),
      space.write('b.yaml', stringify(sorted('bridges'))),
      space.write('c.txt', prose('ferries')),
    ]);
  } finally {
    FORMATS.push(format);
  }
  const descriptions = () => space.documents().filter(({ extractor }) => extractor === 'openapi');
  expect(descriptions()).toEqual([]);
  await space.crawl(site.url());
  expect(descriptions()).toHaveLength(3);
});
