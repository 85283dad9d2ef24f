import fc from 'fast-check';

// biome-ignore format: one list
const PARTS = [
  '<div>', '<b>', '</span>', '<ul><li>a', '<blockquote>a', '<table><tr><td>a', '<td rowspan=0>a', '<tr><th>a', '<svg>',
  '<![CDATA[>', '<a href=x>a', '<span class=MathJax>', '<nav>', '<h1>a', '<pre>', 'a ', '`', '<br>',
];

const mixes = fc.sample(fc.array(fc.constantFrom(...PARTS), { minLength: 2, maxLength: 3 }), { seed: 3, numRuns: 8 });

/** Pieces of markup that, repeated to fill a page, could make an extractor's work grow faster than the page. */
export const FRAGMENTS = [...PARTS, ...mixes.map((parts) => parts.join(''))];
