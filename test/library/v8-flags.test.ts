import { cachedDataVersionTag } from 'node:v8';
import { expect, test } from 'vitest';
import { withV8Flags } from '../../pipeline/engine/v8-flags.ts';

// The tag is a hash of the flags that differ from V8's defaults.
test("V8's flags are as they were once the last of several runs has ended, even by failing", async () => {
  const before = cachedDataVersionTag();
  const failing = withV8Flags(async () => {
    await withV8Flags(async () => {});
    expect(cachedDataVersionTag()).not.toBe(before);
    throw new RangeError('failed');
  });
  await expect(failing).rejects.toThrow(RangeError);
  expect(cachedDataVersionTag()).toBe(before);
});
