import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitLines } from '../../pipeline/corpus/files/lines.ts';
import { KeyIndex } from '../../pipeline/dedup/key-index.ts';

test('a key index agrees with a Map', () => {
  const key = fc.tuple(fc.constantFrom(0, 1, 2 ** 31, 2 ** 32 - 1), fc.nat(5));
  const property = fc.property(fc.array(key), key, (keys, probe) => {
    const index = new KeyIndex(keys.length);
    for (const [row, [high, low]] of keys.entries()) index.set(high, low, row);
    expect(index.get(...probe)).toBe(keys.map(String).lastIndexOf(String(probe)));
  });
  fc.assert(property, { seed: 4 });
});

test('lines are the same wherever the chunks end', async () => {
  const property = fc.asyncProperty(fc.array(fc.string({ unit: fc.constantFrom('a', 'é', '\n') })), async (chunks) => {
    const lines = [];
    for await (const batch of splitLines(chunks.map((chunk) => Buffer.from(chunk)))) lines.push(...batch.map(String));
    expect(lines.map((line) => `${line}\n`).join('')).toBe(chunks.join('').replace(/[^\n]$/, '$&\n'));
  });
  await fc.assert(property, { seed: 5 });
});
