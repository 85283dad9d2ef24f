import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { looksLikeOpenApi, mayStartOpenApi } from '../../../pipeline/corpus/parsing/openapi.ts';
import { answering, api, read, ref } from './read.ts';

const RUNS = { seed: 33, numRuns: 100 };
const NAMES = [...'ABCDEF'];

const { schema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...NAMES).map((name) => ref(name)),
    fc.record({ type: fc.constant('string') }),
    fc.record({ items: tie('schema') }),
    fc.record({ additionalProperties: tie('schema') }),
    fc.record({ properties: fc.dictionary(fc.string(), tie('schema'), { maxKeys: 3 }) }),
    fc.dictionary(fc.constantFrom('allOf', 'oneOf', 'anyOf'), fc.array(tie('schema'), { maxLength: 3 })),
  ),
}));

test('every description of a schema comes out, the same from JSON and from YAML', async () => {
  const files = fc.tuple(fc.array(schema, { minLength: 6, maxLength: 6 }), fc.array(schema, { maxLength: 3 }));
  await fc.assert(
    fc.asyncProperty(files, async ([named, used]) => {
      let count = 0;
      const described = (own) => {
        const copy = { ...own, description: `word${count++}x` };
        for (const key of ['items', 'additionalProperties']) if (own[key]) copy[key] = described(own[key]);
        for (const key of ['allOf', 'oneOf', 'anyOf']) if (own[key]) copy[key] = own[key].map(described);
        if (own.properties)
          copy.properties = Object.fromEntries(
            Object.entries(own.properties).map(([key, one]) => [key, described(one)]),
          );
        return copy;
      };
      const file = api({
        paths: Object.fromEntries(used.map((own, n) => [`/${n}`, answering(described(own))])),
        components: { schemas: Object.fromEntries(named.map((own, n) => [NAMES[n], described(own)])) },
      });
      const { text, markdown, flags } = await read(file);
      expect(new Set(text.match(/word\d+x/g)).size).toBe(count);
      expect(flags).toBeUndefined();
      expect((await read(stringify(file, { aliasDuplicateObjects: false }))).markdown).toBe(markdown);
    }),
    RUNS,
  );
});

test('values of any shape are read without an error', async () => {
  const keys = `paths /a get parameters responses requestBody content schema properties items allOf oneOf enum type $ref
    examples example headers links callbacks components schemas security servers tags description name in`.split(/\s+/);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, true, 1, '', 'body', '#', '#/paths', '#/paths/~1a', '#/%'),
      fc.array(tie('value'), { maxLength: 2 }),
      { weight: 4, arbitrary: fc.dictionary(fc.constantFrom(...keys), tie('value'), { maxKeys: 5 }) },
    ),
  }));
  await fc.assert(
    fc.asyncProperty(value, value, value, async (get, own, rest) => {
      const file = api({ paths: { '/a': { get }, '/b': answering(own) }, components: rest, servers: rest, tags: rest });
      expect((await read(file)).markdown).toContain('## `GET /b`');
    }),
    RUNS,
  );
});

test('a file is known in any order of its keys and by any long start, and not where it is only quoted', () => {
  const entries = (extra) => Object.entries(api({ paths: {}, 'x-extra': extra }));
  const files = fc.jsonValue().chain((extra) => fc.shuffledSubarray(entries(extra), { minLength: 4 }));
  fc.assert(
    fc.property(files, (shuffled) => {
      const file = Object.fromEntries(shuffled);
      for (const write of [JSON.stringify, (own) => JSON.stringify(own, null, '\t'), stringify]) {
        expect([looksLikeOpenApi(write(file)), mayStartOpenApi(write(file).slice(0, 40))]).toEqual([true, true]);
        for (const outer of [[file], { info: file }, { info: write(file) }])
          expect(looksLikeOpenApi(write(outer))).toBe(false);
      }
    }),
    RUNS,
  );
});
