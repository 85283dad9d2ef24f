import fc from 'fast-check';

// biome-ignore format: one list
const PARTS = [
  '<div>', '<b>', '</span>', '<ul><li>a', '<blockquote>a', '<table><tr><td>a', '<td rowspan=0>a', '<tr><th>a', '<svg>',
  '<![CDATA[>', '<a href=x>a', '<span class=MathJax>', '<nav>', '<h1>a', '<pre>', 'a ', '`', '<br>',
];

const mixes = fc.sample(fc.array(fc.constantFrom(...PARTS), { minLength: 2, maxLength: 3 }), { seed: 3, numRuns: 8 });

// biome-ignore format: one list
const WIDGETS = [
  '<sup>1</sup>', '<sup><a href=#n>1</a></sup><p id=n>a', '<span class=num>1</span>', '<span>a</span>', '<button>Copy</button>',
  '<div role=tablist><a role=tab href=#t>a</a></div><div id=t>b</div>', '<template shadowrootmode=open><slot>a',
  '<!--$?--><template id=B:0></template>a<!--/$--><div hidden id=S:0>b</div>', '<details><summary>a', '<i aria-label=a></i>',
  '<div class=copy-button>a', '<tr><th>a<td><pre>a\nb</pre>', '<div role=table><div role=row><b role=cell>a</b><b role=cell>a</b>',
  '<div><span class=lang>a</span><pre><div class="line add">a</div></pre></div>', '<div>[<ul><li>a</ul>]</div>', '<button><p>a',
];

/** Pieces of markup that, repeated to fill a page, could make an extractor's work grow faster than the page. */
export const FRAGMENTS = [...PARTS, ...WIDGETS, ...mixes.map((parts) => parts.join(''))];
