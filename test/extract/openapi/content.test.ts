import { expect, test } from 'vitest';
import { answering, api, headings, read, ref } from './read.ts';

const START = 'openapi: 3.0.3\ninfo: {title: Mill API, version: 1.10}\n';

test('an operation has what it inherits, its body and its answers', async () => {
  const { markdown, title, flags } = await read(`${START}
servers: [{url: 'https://api.example.com/v1/'}]
security: [{key: []}]
paths:
  /sacks/{id}:
    parameters:
      - $ref: '#/components/parameters/Id'
      - {name: dry, in: query, description: Replaced.}
    put:
      summary: Fill a sack
      deprecated: true
      parameters:
        - {name: dry, in: query, schema: {type: boolean, default: false}}
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Sack'}
            example: {weight: 2.50}
      responses:
        404: {description: No such sack}
        200:
          description: Filled
          headers:
            ETag: {schema: {type: string}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  parameters:
    Id: {name: id, in: path, required: true, description: Its *label*., schema: {type: integer, maximum: 9223372036854775807}}
  schemas:
    Sack:
      allOf:
        - {type: object, required: [grain], properties: {grain: {type: string, enum: [rye, no]}}}
        - properties:
            inner: {type: array, items: {$ref: '#/components/schemas/Sack'}}
            owner: {oneOf: [{type: string}, {properties: {name: {type: string}}}]}
    Unused: {type: string, description: Nobody asks.}
`);
  expect([title, flags]).toEqual(['Mill API', undefined]);
  expect(markdown).toContain('- Version: 1.10');
  expect(markdown.slice(markdown.indexOf('## `PUT')).split(/\n+/)).toEqual([
    '## `PUT /sacks/{id}`: Fill a sack',
    '**Deprecated.**',
    '- URL: `https://api.example.com/v1/sacks/{id}`',
    '- Authentication: `key` (API key in header `X-Key`)',
    '### Parameters',
    '- `id` (in path, integer, required, maximum `9223372036854775807`): Its *label*.',
    '- `dry` (in query, boolean, default `false`)',
    '### Request body',
    'Body in `application/json`: object `Sack`',
    '- `grain` (string, required): Values: `rye`, `no`',
    '- `inner` (array of `Sack` as above)',
    '- `owner`: One of:',
    '  - Option 1 (string)',
    '  - Option 2 (object)',
    '    - `owner.name` (string)',
    'Example:',
    '```json',
    '{',
    '  "weight": 2.50',
    '}',
    '```',
    '### Response 404',
    'No such sack',
    '### Response 200',
    'Filled',
    'Headers:',
    '- `ETag` (string)',
    '## Schemas',
    '### Unused',
    'Type: string',
    'Nobody asks.',
  ]);
});

test('Swagger 2.0 has its server, bodies and types elsewhere', async () => {
  const { markdown } = await read({
    swagger: '2.0',
    info: { title: 'Mill API' },
    host: 'example.com',
    basePath: '/v2',
    schemes: ['https'],
    consumes: ['text/csv'],
    produces: ['application/xml'],
    paths: {
      '/sacks': {
        post: {
          parameters: [
            { name: 'tags', in: 'query', type: 'array', items: { type: 'string' }, collectionFormat: 'pipes' },
            { name: 'sack', in: 'body', schema: { $ref: '#/definitions/Sack' } },
          ],
          responses: { default: { schema: { type: 'file' }, examples: { 'application/xml': '<ok/>' } } },
        },
      },
    },
    definitions: { Sack: { properties: { weight: { type: 'number' } } } },
  });
  for (const part of [
    '- URL: `https://example.com/v2/sacks`',
    '- `tags` (in query, array of string, collectionFormat `pipes`)',
    'Body in `text/csv`: object `Sack`\n\n- `weight` (number)',
    '### Default response\n\nBody in `application/xml`: file',
    '```xml\n<ok/>\n```',
  ])
    expect(markdown).toContain(part);
});

test('JSON keeps its numbers, the order of its keys, and keys that objects treat apart', async () => {
  const { markdown } = await read(`{"openapi":"3.0.0","info":{"version":1.10},"paths":{"/a":{"get":{"responses":{
    "404":{}, "200":{"content":{"a/b":{"schema":{"properties":{"__proto__":{"maximum":9223372036854775807,"minimum":-1e3}}}}}}}}}}}`);
  expect(markdown).toContain('Version: 1.10');
  expect(markdown).toContain('`__proto__` (maximum `9223372036854775807`, minimum `-1e3`)');
  expect(headings(markdown).slice(2)).toEqual(['### Response 404', '### Response 200']);
});

test('webhooks, callbacks and unused components have sections', async () => {
  const { markdown } = await read(
    api({
      paths: { '/a': { post: { callbacks: { done: ref('Done', 'callbacks') } } } },
      webhooks: { ground: { post: { summary: 'A long story. '.repeat(20) } } },
      components: {
        callbacks: { Done: { '{$request.body#/url}': { post: { callbacks: { again: ref('Done', 'callbacks') } } } } },
        responses: { Gone: { description: 'Sold' } },
      },
    }),
  );
  expect(headings(markdown)).toEqual([
    '# Mill API',
    '## `POST /a`',
    '### Callback `done`',
    '#### Callback `POST {$request.body#/url}`',
    '##### Callback `again`',
    '###### Callback `POST {$request.body#/url}`',
    '## Webhook `POST ground`',
    '## Other components',
    '### Response `Gone`',
  ]);
  expect(markdown).toContain('A long story. A long story.');
});

test.each(['<table><tr><td>', '<!-- ', '<script>', '</li></ul></body>', '```', '<div hidden>', '<plaintext>', '<pre>'])(
  'a description with %j stays in its place',
  async (markup) => {
    const description = `# Usage\n\nSend Bearer <token>.\n\n## More\n\n${markup}\nlast words`;
    const parameters = [{ name: 'q', in: 'query', description }];
    const { markdown, text } = await read(api({ paths: { '/a': { get: { description, parameters }, put: {} } } }));
    expect(headings(markdown).slice(1)).toEqual([
      '## `GET /a`',
      '### Usage',
      '#### More',
      '### Parameters',
      '## `PUT /a`',
    ]);
    expect(text.match(/Bearer <token>|last words/g)).toHaveLength(4);
  },
);

test.each([
  ['https://example.org/sack.json', 'in another file, which is not read'],
  ['common.yaml#/Sack', 'in another file, which is not read'],
  ['#/components/schemas/Nothing', 'a broken reference'],
])('the reference %s is shown as it is, and flagged', async ($ref, cause) => {
  for (const item of [answering({ $ref }), { $ref }, { get: { parameters: [{ $ref }] } }]) {
    const { text, flags } = await read(api({ paths: { '/a': item } }));
    expect(text).toContain(`${$ref} (${cause})`);
    expect(flags).toEqual(['partial']);
  }
});

test('a pointer may be escaped, and a schema may name itself', async () => {
  const schema = { properties: { a: { $ref: '#/components/schemas/a~1b%20c' }, b: { $ref: '#own' } } };
  const schemas = { 'a/b c': { type: 'integer' }, B: { $anchor: 'own', type: 'string' } };
  const { markdown } = await read(api({ paths: { '/a': answering(schema) }, components: { schemas } }));
  expect(markdown).toContain('- `a` (integer `a/b c`)\n- `b` (string `B`)');
});

test('references that multiply give each schema once, and lose none', async () => {
  const fields = (n) => Object.fromEntries([...'abcdefghij'].map((name) => [name, ref(`S${n + 1}`)]));
  const schemas = Array.from({ length: 40 }, (_, n) => [
    `S${n}`,
    { description: `Level${n}.`, properties: n < 39 ? fields(n) : {} },
  ]);
  const { text, flags } = await read(
    api({ paths: { '/a': answering(ref('S0')) }, components: { schemas: Object.fromEntries(schemas) } }),
  );
  expect(new Set(text.match(/Level\d+/g)).size).toBe(40);
  expect(text.length).toBeLessThan(20_000);
  expect(flags).toBeUndefined();
});

test('a large schema that every operation uses is written once', async () => {
  const paths = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`/${n}`, answering(ref('Big'))]));
  const Big = { description: `Once. ${'Much more. '.repeat(3000)}`, properties: { a: {} } };
  const { text } = await read(api({ paths, components: { schemas: { Big } } }));
  expect([text.match(/Once/g).length, text.match(/schema Big/g).length]).toEqual([1, 300]);
});

const laughs = (wrap) =>
  `${START}x-0: &a0 {type: string}\n${Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} ${wrap(`*a${n}`)}\n`).join('')}`;

test.each([
  ['aliases in an example', `${laughs((a) => `[${a}, ${a}, ${a}]`)}components: {schemas: {A: {example: *a30}}}`],
  ['aliases in a schema', `${laughs((a) => `{oneOf: [${a}, ${a}, ${a}]}`)}components: {schemas: {A: *a30}}`],
  ['deep JSON', `{"openapi":"3.0.0","info":${'['.repeat(300)}${']'.repeat(300)}}`],
  ['deep YAML', `${START}paths: ${'['.repeat(20_000)}${']'.repeat(20_000)}`],
])('%s are refused at a limit', async (_, source) => {
  expect(await read(source)).toEqual({ reason: 'too-large', detail: expect.stringContaining('over the limit of') });
});

test('aliases and merge keys are resolved, also in a circle', async () => {
  const { markdown } = await read(`${START}
x-base: &base {type: object, description: Shared.}
paths: {/a: {get: {parameters: [{name: q, schema: &self {<<: *base, properties: {next: *self}}}]}}}`);
  expect(markdown).toContain('- `q` (object): Shared.\n- `q.next` (recursive)');
});

test('a broken file names its line', async () => {
  expect(await read(`${START}paths:\n  /a: [\n  /b: }`)).toEqual({
    reason: 'unreadable',
    detail: expect.stringMatching(/line \d: /),
  });
});
