import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collapseSpaces } from '../../pipeline/corpus/parsing/text.ts';
import { check } from '../support/property.ts';

test('each run of white space becomes one space, whatever it is made of', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a字  \n\t\r\u00a0\u2003\u200b\ufeff') });
  check(fc.property(text, (written) => void expect(collapseSpaces(written)).toBe(written.split(/\s+/).join(' '))));
});
