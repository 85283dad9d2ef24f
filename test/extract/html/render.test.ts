import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { resolverFor } from '../../../pipeline/extract/html/addresses.ts';
import { parseHtml } from '../../../pipeline/extract/html/parse.ts';
import { render } from '../../../pipeline/extract/html/render.ts';
import { segment } from '../../../pipeline/extract/html/segment.ts';
import { textOf } from '../../../pipeline/extract/html/tree.ts';

const fixtures = new URL('fixtures/', import.meta.url);
const read = (name) => readFileSync(new URL(name, fixtures), 'utf8');

function renderAll(html, url = 'https://site.example/a/page') {
  const tree = parseHtml(html);
  return render(segment(tree), resolverFor(url, tree.baseHref));
}

test.each(readdirSync(fixtures).filter((name) => name.endsWith('.html')))('%s', (name) => {
  expect(`${renderAll(read(name)).markdown}\n`).toBe(read(name.replace(/html$/, 'md')));
});

test('plain text has no markup, and keeps numbers, cells and code', () => {
  const html = '<h1>A</h1><ol><li><a href=b>*b*</a><li>c</ol><table><tr><th>d<th>e</table><pre> f\n  g</pre>';
  expect(renderAll(html).text).toBe('A\n\n1. *b*\n2. c\n\nd\te\n\n f\n  g');
});

test('links of a local page stay relative to the same folder', () => {
  const html = '<a href="../b.html#c">b</a> <a href="file:///etc/x">x</a>';
  expect(renderAll(html, 'file:../site/docs/a.html').markdown).toBe('[b](file:../site/b.html#c) x');
});

test('text is still the same text when the Markdown is rendered', () => {
  const signs = [...'ab1 .#*_`~[]()<>&!|\\-+=:$"é', '<b>', '&amp;', '1. ', '---', '```', '[a](b)'];
  const text = fc
    .array(fc.constantFrom(...signs), { maxLength: 6 })
    .map((parts) => parts.join('').replaceAll('&', '&amp;').replaceAll('<', '&lt;'));
  const inline = fc
    .tuple(fc.constantFrom('span', 'b', 'i', 'code', 'del', 'a href=x', 'br'), text)
    .map(([tag, inner]) => `<${tag}>${inner}${tag === 'br' ? '' : `</${tag.split(' ')[0]}>`}`);
  const line = fc.array(fc.oneof(text, inline), { maxLength: 5 }).map((parts) => parts.join(''));
  const shapes = [
    '<p>@</p>',
    '<h2>@</h2>',
    '<ul><li>@</ul>',
    '<blockquote>@</blockquote>',
    '<table><tr><th>k<th>@</table>',
  ];
  const page = fc
    .array(fc.tuple(fc.constantFrom(...shapes), line), { maxLength: 3 })
    .map((blocks) => blocks.map(([shape, inner]) => shape.replace('@', () => inner)).join(''));
  const markdownIt = new MarkdownIt({ html: true });
  const seen = (html) => textOf(parseHtml(html).root).replaceAll(' ', '');
  fc.assert(
    fc.property(page, (html) => {
      expect(seen(markdownIt.render(renderAll(html).markdown))).toBe(seen(html));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
