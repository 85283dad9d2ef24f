import { expect, test } from 'vitest';
import { compoundsIn, withJoiner } from '../../../pipeline/extract/pdf/hyphens.ts';

test.each([
  ['the mill is locally run and the farm is owned', 'locally-', 'owned', 'locally-'],
  ['the mill is locally run', 'locally-', 'owned', 'locally'],
  ['the water and the wheel of all waterwheels', 'water-', 'wheel', 'water'],
  ['the farm is owned', 'locally-', 'owned', 'locally-'],
  ['the stone and the mill', 'stone-', 'mill', 'stone-'],
  ['the stand is under the roof', 'under-', 'stand', 'under'],
  ['das Wasser und die Kraft', 'Wasser-', 'kraft', 'Wasser'],
])('after "%s", %s%s', (known, head, tail, joined) => {
  expect(withJoiner(head, tail, compoundsIn([known, head, tail]))).toBe(joined);
});
