import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { markdownContent } from '../../pipeline/extract/markdown.ts';
import { asciidocContent } from '../../pipeline/extract/markup/asciidoc.ts';
import { mdxContent } from '../../pipeline/extract/markup/mdx.ts';
import { notebookContent } from '../../pipeline/extract/markup/notebook.ts';
import { rstContent } from '../../pipeline/extract/markup/rst/index.ts';
import { cut } from '../chunks/support.ts';
import { workspace } from '../support/corpus.ts';

const URL = 'https://mill.example/docs/guide';
const SEEDED = { seed: 7, numRuns: 300 };
const soup = (parts) => fc.array(fc.constantFrom(...parts), { maxLength: 40 }).map((own) => own.join(''));

describe('reStructuredText', () => {
  test.each([
    ['====\nMill\n====\n\nOats\n----\n\nRye\n~~~\n\nBran\n----', '# Mill\n\n## Oats\n\n### Rye\n\n## Bran'],
    ['*a* **b** ``c *d*`` 2 * 3 * 4 snake_ H\\ :sub:`2`\\ O', '*a* **b** `c *d*` 2 \\* 3 \\* 4 snake\\_ H_2O'],
    [
      ':py:func:`~a.b.grind`, :class:`sack <a.Sack>`, :odd:`kept <too>`, :pep:`8`',
      '`grind()`, `sack`, kept \\<too>, PEP 8',
    ],
    [
      '`A <a.html>`_, B_, `C`__, :doc:`d <d.rst>`, :doc:`e`\n\n.. _b: https://b.example/\n__ https://c.example/',
      '[A](https://mill.example/docs/a.html), [B](https://b.example/), [C](https://c.example/), [d](https://mill.example/docs/d.rst), e',
    ],
    ['See :ref:`x`.\n\n.. _x:\n\nOats\n====', `See [Oats](${URL}#x).\n\n# Oats`],
    ['|name| |c|\n\n.. |name| replace:: **Mill**\n.. |c| unicode:: U+A9 .. a sign', '**Mill** ©'],
    ['Run::\n\n\tmill *\n\nDone.', 'Run:\n\n```\nmill *\n```\n\nDone.'],
    ['.. code-block:: python\n   :linenos:\n\n   if a:\n       b', '```python\nif a:\n    b\n```'],
    ['- a\n\n  3. b\n  #. c\n- d', '- a\n\n  3. b\n  4. c\n- d'],
    ['A. Miller was\nhere.', 'A. Miller was here.'],
    ['.. note:: Keep it\n   dry.\n\n.. a comment\n   of two lines', '**Note**\n\nKeep it dry.'],
    ['.. odd:: Its head\n   :hint: an option\n\n   Its *body*.', 'odd: Its head\n\nhint: an option\n\nIts *body*.'],
    ['.. function:: grind(a)\n\n   :param a: the grain', '`grind(a)`\n\n- **param a:** the grain'],
    ['Oats [#]_.\n\n.. [#] Rolled.', 'Oats [^1].\n\n[^1]: Rolled.'],
    [':math:`a_1`\n\n.. math::\n\n   b^2', '$a_1$\n\n$$\nb^2\n$$'],
    ['+------+---+\n| A    | B |\n+======+===+\n| 小麦 | 1 |\n+------+---+', '| A | B |\n| --- | --- |\n| 小麦 | 1 |'],
    ['===  ===\nA    B\n===  ===\nrye  1\n     kg\n===  ===', '| A | B |\n| --- | --- |\n| rye | 1 kg |'],
    [
      '.. list-table::\n   :header-rows: 1\n\n   * - A\n     - B\n   * - a\n     - b',
      '| A | B |\n| --- | --- |\n| a | b |',
    ],
    ['.. csv-table::\n   :header: "A", "B"\n\n   "a, b", c', '| A | B |\n| --- | --- |\n| a, b | c |'],
    ['===  ===\nbarley  1\n===  ===', '```\n===  ===\nbarley  1\n===  ===\n```'],
  ])('%j', (source, markdown) => {
    expect(rstContent(source, URL).markdown).toBe(markdown);
  });

  test('a chunk cites its section', () => {
    const { markdown, signposts } = rstContent('Rolled oats\n===========\n\nSoak them.', URL);
    expect(cut(markdown, 64, { signposts })[0].url).toMatch(/#rolled-oats$/);
  });

  test('substitutions cannot multiply a text without end', () => {
    const levels = [1, 2, 3, 4, 5, 6, 7].map((n) => `.. |s${n}| replace:: ${`|s${n + 1}| `.repeat(30)}`);
    expect(() => rstContent(`|s1|\n\n${levels.join('\n')}`, URL)).toThrow('a hundred times');
  });

  test('a paragraph at the margin survives whatever is before it', () => {
    const parts = [
      '\n',
      '\n\n',
      '  ',
      'a',
      '*',
      '`',
      '::',
      '.. ',
      '- ',
      '1. ',
      '|',
      '+--+',
      '== ==',
      '_',
      ':b: ',
      '.. note:: ',
    ];
    const keeps = (before) => rstContent(`${before}\n\nThe end.`, URL).text.includes('The end.');
    fc.assert(fc.property(soup(parts), keeps), SEEDED);
  });
});

describe('AsciiDoc', () => {
  test('keeps its structure, its metadata and its code as typed', async () => {
    const source =
      '= Mill\nAda Miller\n2024-03-05\n\n[[use]]\n== Use\n\nSee xref:oats.adoc[Oats] and `a...b` on {localdate}.\n\n' +
      '[source,sh]\n----\nmill\n----\n\n|===\n|A |B\n\n|a |b\n|===';
    expect(await asciidocContent(source, URL)).toMatchObject({
      title: 'Mill',
      author: 'Ada Miller',
      published: '2024-03-05',
      markdown:
        '# Mill\n\n## Use\n\nSee [Oats](https://mill.example/docs/oats.adoc) and `a...b` on {localdate}.\n\n' +
        '```sh\nmill\n```\n\n| A | B |\n| --- | --- |\n| a | b |',
      signposts: expect.arrayContaining([expect.objectContaining({ anchor: 'use' })]),
    });
  });

  test('prints no warning', async () => {
    const warn = vi.spyOn(console, 'warn');
    expect((await asciidocContent('====\n--\nopen\n====', URL)).text).toBe('open');
    expect(warn).not.toHaveBeenCalled();
    warn.mockRestore();
  });
});

test.each([
  ['a.adoc', 'include::secret.txt[]', 'include::secret.txt[]'],
  ['a.adoc', '----\ninclude::secret.txt[lines=1]\n----', 'include::secret.txt[lines=1]'],
  ['a.rst', '.. literalinclude:: secret.txt', '.. literalinclude:: secret.txt'],
  ['a.rst', '.. raw:: html\n   :file: secret.txt', '.. raw:: secret.txt'],
])('%s shows an include, and does not follow it (%#)', async (name, source, text) => {
  const space = workspace();
  space.write('secret.txt', 'swordfish');
  await space.ingest(space.write(name, source), { minLength: 0 });
  expect(space.documents()).toMatchObject([{ text, quality_flags: expect.arrayContaining(['partial']) }]);
});

describe('MDX', () => {
  test.each([
    [
      "import A from './a';\nexport const b = {\n  c: 1,\n\n  d: '}',\n};\n\n# Mill\n\nimport duties rose.",
      '# Mill\n\nimport duties rose.',
    ],
    [
      '<Tabs>\n  <Tab value="a" label="With npm">\n    Run:\n\n    ```sh\n    npm i <x> {y}\n    ```\n  </Tab>\n</Tabs>',
      '**With npm**\n\nRun:\n\n```sh\nnpm i <x> {y}\n```',
    ],
    ['1. a\n\n   <Note>\n     b\n   </Note>', '1. a\n\n   b'],
    ['a {/* no */}`<B>` {"c"} <Link to="/d">e</Link> {props.f} 1 < 2 {', 'a `<B>` c [e](</d>) {props.f} 1 < 2 {'],
    ['<Card\n  title="Oats"\n  onClick={() => a > b}\n  description="Soak them"\n/>', '**Oats** Soak them'],
    ["<Faq items={[{ q: 'Is it dry?', a: 'Yes' }]} />", 'Is it dry? Yes'],
    [':::tip[Storage]\nKeep dry.\n:::', '**Tip: Storage**\n\nKeep dry.'],
    ['<img src="a.png" style={{ width: 1 }} />', '<img src="a.png">'],
    ['---\ntitle: Mill\n---\n\n## Oats {/* #o */}', '---\ntitle: Mill\n---\n\n## Oats {#o}'],
  ])('%j', (source, markdown) => {
    expect(mdxContent(source).markdown.trimEnd()).toBe(markdown);
  });

  test('is partial if it imports another page', () => {
    expect(mdxContent("import Setup from './setup.mdx';\n\n<Setup />").flags).toEqual(['partial']);
  });

  test('a paragraph survives whatever is before it', () => {
    const parts = [
      '\n',
      '\n\n',
      '  ',
      'a',
      '<A',
      '</A>',
      '>',
      '/>',
      '{',
      '}',
      '"',
      '=',
      '`',
      '```',
      '$',
      '/*',
      '*/',
      '\\',
      ':::',
    ];
    const keeps = (before) => mdxContent(`${before}\n\nThe end.`).markdown.includes('The end.');
    fc.assert(fc.property(soup(parts), keeps), SEEDED);
  });
});

test('a notebook shows its cells and what they gave', () => {
  const outputs = [
    { output_type: 'stream', text: ['10%\r', '\x1b[32m100%\x1b[0m\n'] },
    { output_type: 'display_data', data: { 'image/png': 'AAAA', 'text/plain': '<Figure size 1x1>' } },
    { data: { 'text/plain': 'a b', 'text/html': '<table><tr><th>a<th>b<tr><td>1<td>2</table>' } },
    { output_type: 'error', ename: 'KeyError', evalue: 'rye' },
  ];
  const cells = [
    { cell_type: 'markdown', source: ['# Mill\n', '![a plot](attachment:a.png)'] },
    { cell_type: 'code', source: 'grind()', outputs },
  ];
  expect(notebookContent(JSON.stringify({ cells, metadata: { language_info: { name: 'R' } } }), URL).markdown).toBe(
    '# Mill\na plot\n\n```r\ngrind()\n```\n\n```\n100%\n```\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n```\nKeyError: rye\n```',
  );
  expect(notebookContent('{}', URL)).toMatchObject({ reason: 'unreadable' });
});

describe('a Markdown file', () => {
  test.each([
    ['[a](../a.md#b "c") ![d](<e f.png>)', '[a](file:repo/a.md#b "c") ![d](file:repo/docs/e%20f.png)'],
    [
      '[a](#b) [c](https://c.example) [d](e(1).md)',
      '[a](file:repo/docs/x.md#b) [c](https://c.example) [d](file:repo/docs/e%281%29.md)',
    ],
    ['[a][b] [b]\n\n[b]: c.md "d"', '[a][b] [b]\n\n[b]: file:repo/docs/c.md "d"'],
    ['<img src="a.png">', '<img src="file:repo/docs/a.png">'],
    ['`[a](b)`\n\n```\n[a](b)\n```', '`[a](b)`\n\n```\n[a](b)\n```'],
  ])('resolves the links of %j', (source, markdown) => {
    expect(markdownContent(source, 'file:repo/docs/x.md').markdown).toBe(markdown);
  });

  test("is cited by its own anchors, or else by GitHub's", () => {
    const headings = [
      '## The `mill.run()` call!',
      '## Größe',
      '## Größe',
      '## Oats {#rolled}',
      '<a name="old"></a>\n\n## Rye',
      '## Bran <a id="husk"></a>',
      '<h2 id="fine">Flour</h2>',
    ];
    const source = headings.map((heading) => `${heading}\n\nSome words.`).join('\n\n');
    const chunks = cut(source, 64, { type: 'text/markdown' });
    const anchors = chunks.map(({ url }) => decodeURI(url.split('#')[1]));
    expect(anchors).toEqual(['the-millrun-call', 'größe', 'größe-1', 'rolled', 'old', 'husk', 'fine']);
    expect(chunks[3].headings).toEqual(['Oats']);
    expect(markdownContent('# Oats {#rolled}', URL)).toMatchObject({ title: 'Oats', text: 'Oats' });
  });
});
