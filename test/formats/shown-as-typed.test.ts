import { expect, test } from 'vitest';
import { asciidocContent } from '../../pipeline/extract/markup/asciidoc.ts';
import { notebookContent } from '../../pipeline/extract/markup/notebook.ts';

test.each([
  ['ifeval::[1 > 2]\ninclude::a.adoc[]\nendif::[]', false],
  ['ifdef::absent[]\ninclude::a.adoc[]\nendif::[]', false],
  ['////\ninclude::a.adoc[]\n////', false],
  ['ifeval::[1 < 2]\ninclude::a.adoc[]\nendif::[]', true],
  ['----\ninclude::a.adoc[]\n----', true],
  ['|===\ninclude::a.adoc[]\n|===', true],
])('only an include that is reached makes AsciiDoc partial: %j', async (source, isPartial) => {
  const { flags = [], text } = await asciidocContent(`= Mill\n\nOats.\n\n${source}\n`, 'file:a.adoc');
  expect(flags.includes('partial')).toBe(isPartial);
  expect(text.match(/include::.*/g)).toEqual(isPartial ? ['include::a.adoc[]'] : null);
});

test('code in a notebook keeps the embedded picture that it shows', () => {
  const picture = '![a mill](attachment:mill.png)';
  const cell = (prose) => `    ${picture}\n\n${prose} \`${picture}\`\n\n~~~\n${picture}\n~~~\n- item\n\n    ${prose}`;
  const notebook = JSON.stringify({ cells: [{ cell_type: 'markdown', source: cell(picture) }] });
  expect(notebookContent(notebook, 'file:a.ipynb').markdown).toBe(cell('a mill'));
});
