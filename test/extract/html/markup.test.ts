import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { extractHtml } from '../../../pipeline/extract/html/chain.ts';
import { parseHtml } from '../../../pipeline/extract/html/parse.ts';
import { render } from '../../../pipeline/extract/html/render.ts';
import { segment } from '../../../pipeline/extract/html/segment.ts';
import { check, soup } from '../../support/property.ts';
import { ENGLISH } from '../pages.ts';

const markdownOf = (html) => render(segment(parseHtml(html)), (href) => href).markdown;
const cases = (name, rows) =>
  describe(name, () => test.each(rows)('%s', (html, markdown) => expect(markdownOf(html)).toBe(markdown)));
const fenced = (language, ...lines) => [`\`\`\`${language}`, ...lines, '```'].join('\n');

async function extracted(body) {
  const html = `<title>Gauge</title><header><a href="/">Harbour</a></header>${body}<footer>Made by hand</footer>`;
  return (await extractHtml(html, 'https://example.com/', { extractors: ['blocks'], minLength: 200 })).markdown;
}

const line = (names, text) => `<span class="line ${names}">${text}</span>`;

cases('added and removed lines', [
  [
    `<pre class="language-js">${line('', 'f({')}\n${line('diff remove', ' a: 1')}\n${line('diff add', ' a: 2')}</pre>`,
    fenced('diff', '  f({', '-  a: 1', '+  a: 2'),
  ],
  [
    '<pre><code><div class="ec-line del"><div>a</div></div><div class="ec-line ins"><div>b</div></div></code></pre>',
    fenced('diff', '- a', '+ b'),
  ],
  [`<pre>\n${line('', 'a')}\n\n${line('code-block-diff-add-line', 'b')}</pre>`, fenced('diff', '  a', '', '+ b')],
  [`<pre>${line('deleted', '-a')}\n${line('inserted', '+b')}</pre>`, fenced('', '-a', '+b')],
  [`<pre class="language-yaml">${line('diff remove', '- a')}</pre>`, fenced('diff', '- - a')],
  [`<pre>${line('highlighted', 'a')}\n<span class="keyword del">del</span> b</pre>`, fenced('', 'a', 'del b')],
  ['<pre>a = <del><b>1</b> + <b>1</b></del> <ins>2</ins></pre>', fenced('', 'a = ~~1 + 1~~ 2')],
]);

const PRE = '<pre><code class="language-js">go()</code></pre>';
const GO = fenced('js', 'go()');

cases('what stands around a listing', [
  [`<div><button></button><span class="lang">js</span>${PRE}</div>`, GO],
  [`<div><div><span>JavaScript</span><span>Copy code</span></div><div>${PRE}</div></div>`, GO],
  [`<div>${PRE}<div class="line-numbers-wrapper">${'<span>1</span><br>'.repeat(30)}</div></div>`, GO],
  [`<figure><figcaption><span></span><span class="sr-only">Terminal window</span></figcaption>${PRE}</figure>`, GO],
  [`<div>${PRE}<div hidden>Done</div><div>Copied!</div></div>`, GO],
  [`<figure><figcaption>go.js</figcaption>${PRE}</figure>`, `go.js\n\n${GO}`],
  [`<div><div class="tabs"><input><label>go.js</label></div><div><div>${PRE}</div></div></div>`, `**go.js**\n\n${GO}`],
  [
    `<table><tr><th colspan="2">go.js</th></tr><tr><td class="linenos"><div><pre>1</pre></div></td><td>${PRE}</td></tr></table>`,
    `go.js\n\n${GO}`,
  ],
  [`<div><h3>JS</h3>${PRE}<div>12</div></div>`, `### JS\n\n${GO}\n\n12`],
  [`<div>${PRE}<div>12</div></div>`, `${GO}\n\n12`],
]);

cases('what is shown on demand', [
  ['<p>Tides</p><dialog><p>Search the manual</p></dialog><div id="keys" popover>Press K</div>', 'Tides'],
  ['<dialog open><p>Tides</p></dialog>', 'Tides'],
  ['<dialog><h1>Tides</h1></dialog>', '# Tides'],
]);

cases('names and values in a row', [
  ['<div><span class="tree__name">#0</span><span class="tree__value">50</span></div>', '\\#0 50'],
  [
    '<div><button aria-expanded="true"><div><strong>id</strong></div></button><button>Collapse all</button><em>text</em></div>',
    '**id** *text*',
  ],
]);

const row = (role, ...cells) =>
  `<div role="row">${cells.map((cell) => `<span role="${role}">${cell}</span>`).join('')}</div>`;
const TABLE = '| Port | Range |\n| --- | --- |\n| Dover | 6 |';

cases('tables by their roles', [
  [`<div role="table">${row('columnheader', 'Port', 'Range')}${row('cell', 'Dover', 6)}</div>`, TABLE],
  [
    `<div role="grid"><div><div role="rowgroup">${row('columnheader', 'Port', 'Range')}</div></div>
     <div role="row"><div><b role="gridcell">Dover</b></div><p role="gridcell">6</p></div></div>`,
    TABLE,
  ],
  [
    `<div role="table">${row('columnheader', 'A', 'B', 'C')}
     <div role="row"><i role="cell" aria-colspan="2">1</i><a role="cell" href="/x">2</a></div></div>`,
    '| A | B | C |\n| --- | --- | --- |\n| 1 |  | [2](/x) |',
  ],
  [`<div role="grid">${row('gridcell', 'a')}${row('gridcell', 'b')}</div>`, 'a\n\nb'],
]);

test('no word is lost or moved, however the roles of a table nest', () => {
  const tags = ['table', 'row', 'rowgroup', 'cell', 'columnheader', 'none'].map((role) => `<div role=${role}>`);
  check(
    fc.property(soup([...tags, '</div>', '</div>', ' # '], 40), (markup) => {
      let count = 0;
      const html = markup.replaceAll('#', () => `w${count++}`);
      expect(markdownOf(html).match(/w\d+/g)).toEqual(html.match(/w\d+/g));
    }),
  );
});

/** A value as the lists of a JSON viewer. */
function tree(value) {
  if (typeof value !== 'object') return `<span>${JSON.stringify(value)}</span>`;
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const items = Object.entries(value).map(
    ([key, own], at, { length }) =>
      `<li><div>${open === '{' ? `<span>"${key}"</span>: ` : ''}${tree(own)}${at < length - 1 ? ',' : ''}</div></li>`,
  );
  return `<button></button><span>${open}</span><span></span><ul>${items.join('')}</ul><span>${close}</span>`;
}

test('JSON that is shown as lists is a listing', () => {
  const { nested } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, fc.integer(), fc.constantFrom('tide', true), tie('nested')),
    nested: fc.oneof(
      fc.array(tie('value'), { minLength: 1, maxLength: 3 }),
      fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('value'), { minKeys: 1, maxKeys: 3 }),
    ),
  }));
  check(
    fc.property(nested, (value) => {
      expect(markdownOf(`<div><code>${tree(value)}</code></div>`)).toBe(fenced('json', JSON.stringify(value, null, 2)));
    }),
    50,
  );
});

test('content in buttons is kept, and commands are not', async () => {
  const markdown = await extracted(`<main><h1>Gauge</h1><p>${ENGLISH}</p><h2>Reset a gauge</h2><p>Sets it to zero.</p>
    <div><button><span>post</span><span>/gauges/{id}</span></button></div><div><button>Try it out</button></div>
    <div><button><b>200 </b><div><p>It was reset</p></div></button></div>
    <div><button><b>404 </b><div><p>No such gauge</p></div></button></div></main>`);
  expect(markdown).toContain('zero.\n\npost /gauges/{id}\n\n**200** It was reset\n\n**404** No such gauge');
});

test("a box keeps its title, and a sidebar's heading is not the headline", async () => {
  const markdown =
    await extracted(`<main><aside><h1><a href="/">Gauge</a></h1></aside><article><h1>Reset</h1><p>${ENGLISH}</p>
    <aside aria-label="Caution"><p aria-hidden="true">Caution</p><p>Readings that were not sent before a reset are lost.</p></aside>
    <p>${ENGLISH.replace('twice', 'two times')}</p></article></main>`);
  expect(markdown).toMatch(/^# Reset\n/);
  expect(markdown).toContain('Caution\n\nReadings');
});

test('the last entry of a reference is kept to its end', async () => {
  const note = (title, body) => `<div class="doc-comment"><h4>${title}</h4>${body}</div>`;
  const markdown = await extracted(`<div><h1>Gauge</h1>
    <section><h3><code class="api-tag">Optional</code><span>level</span></h3><div class="doc-comment"><p>${ENGLISH}</p></div></section>
    <section><h3>reset</h3><div class="doc-comment"><p>${ENGLISH.replace('twice', 'two times')}</p></div>
    ${note('Example', '<pre>reset(0)</pre>')}${note('See', '<p><a href="/a">level</a></p>')}${note('Since', '<p>2.3.0</p>')}
    </section></div>`);
  expect(markdown).toContain('### `Optional` level');
  expect(markdown).toMatch(/#### Example\n\n```\nreset\(0\)\n```\n\n#### See\n\n\[level\].*\n\n#### Since\n\n2\.3\.0$/);
});
