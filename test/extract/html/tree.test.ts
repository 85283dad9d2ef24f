import { expect, test } from 'vitest';
import { parseHtml } from '../../../pipeline/extract/html/parse.ts';
import { textOf } from '../../../pipeline/extract/html/tree.ts';

const shape = (node) => (typeof node === 'string' ? node : `${node.name}(${node.children.map(shape).join(' ')})`);
const shapeOf = (html) => parseHtml(html).root.children.map(shape).join(' ');

test.each([
  ['<p>a<p>b<div>c</div>', 'p(a) p(b) div(c)'],
  ['<ul><li><b>a<li>b<ul><li>c</ul><li>d</ul>', 'ul(li(b(a)) li(b ul(li(c))) li(d))'],
  ['<table><tr><td>a<td>b<tr><th>c</table>d', 'table(tr(td(a) td(b)) tr(th(c))) d'],
  ['<div><table><tr><td>a</div>b</table></div>', 'div(table(tr(td(a b))))'],
  ['<span><div>a</span>b</div>', 'span(div(a b))'],
  ['<dl><dt>a<dd>b<dt>c</dl>', 'dl(dt(a) dd(b) dt(c))'],
  ['<h1>a</h2>b', 'h1(a) b'],
  ['<head><title>t</title><p>a', 'head(title(t)) p(a)'],
  ['<body>a</body><p>b', 'body(a p(b))'],
  ['<script>"<p>"</SCRIPT ><style>p{}</style>a', 'script() style() a'],
  ['<script src="x"/><p>a', 'script() p(a)'],
  ['<svg><svg><title>x</title></svg><text>y</text></svg>a<svg>b', 'svg() a svg() b'],
  ['<![CDATA[ <br><p>a</p>]]>', 'p(a) ]]>'],
  ['<noscript><p>a</p></noscript>', 'noscript(p(a))'],
  ['<p>a<a href="cut', 'p(a)'],
])('%s', (html, expected) => {
  expect(shapeOf(html)).toBe(expected);
});

test('gathers what metadata needs, decoding entities once', () => {
  const tree = parseHtml(`<TITLE> A &amp;amp;\n B </TITLE><base href="/x?a&copy=1&amp;b"><meta NAME=a name=b>
    <link rel=license><script type="application/ld+json">{"a":"&amp;"}</script><p>One<br>two</p>`);
  expect(tree).toMatchObject({ title: 'A &amp; B', baseHref: '/x?a&copy=1&b', jsonLd: ['{"a":"&amp;"}'] });
  expect([tree.metas[0].attributes.get('name'), tree.links.length, tree.hasScripts]).toEqual(['a', 1, false]);
  expect(textOf(tree.root)).toBe('One two');
  expect(parseHtml('<script src=a></script>').hasScripts).toBe(true);
});

test('flattens deep nesting and keeps the text', () => {
  const tree = parseHtml(`${'<div>'.repeat(100_000)}deep${'</span>'.repeat(100_000)}`);
  let depth = 0;
  for (let element = tree.elements.at(-1); element.parent; element = element.parent) depth++;
  expect([depth, textOf(tree.root)]).toEqual([512, 'deep']);
});

test('attributes are decoded, the first of a name counts, and any name is like any other', () => {
  const html = '<p CLASS="a&amp;b" class=c data-x="&lt;" data-x=d others=e constructor=f hidden>';
  const { attributes } = parseHtml(html).elements[1];
  const names = ['class', 'data-x', 'others', 'constructor', 'hidden', 'id', 'get'];
  expect(names.map((name) => attributes.get(name))).toEqual(['a&b', '<', 'e', 'f', '', undefined, undefined]);
});
