import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check, soup } from '../support/property.ts';
import { prose } from '../support/text.ts';
import { count, cut, markdownIt, markdownOf } from './support.ts';

const WORDS = ['river', 'mill', 'Water', 'grain.', 'Stone,', 'why?', '水車が回る。', '小麦粉', 'แม่น้ำ', 'नदी।', '👩‍🌾'];
const SIGNS = ['-', '#', '1.', '*', '|', '`', '&lt;b&gt;', '[x]', '_', '\\', '&amp;amp;', '&lt;|endoftext|&gt;'];
const word = fc.oneof(
  { weight: 12, arbitrary: fc.constantFrom(...WORDS) },
  { weight: 2, arbitrary: fc.constantFrom(...SIGNS) },
);
const words = (most) => fc.array(word, { minLength: 1, maxLength: most, size: 'max' }).map((all) => all.join(' '));
const list = (item, most, glue = '') =>
  fc.array(item, { minLength: 1, maxLength: most, size: 'max' }).map((all) => all.join(glue));
const inside = (open, close, inner) => inner.map((html) => `<${open}>${html}</${close}>`);
const inline = list(
  fc.oneof(
    { weight: 5, arbitrary: words(25) },
    ...['b', 'i', 'code', 's'].map((name) => inside(name, name, words(12))),
    inside('a href="/a"', 'a', words(8)),
    fc.constantFrom('<br>', 'x1y2z3'.repeat(20)),
  ),
  4,
  ' ',
);
const table = fc
  .tuple(fc.integer({ min: 2, max: 3 }), fc.array(words(14), { minLength: 3, maxLength: 18, size: 'max' }))
  .map(([width, cells]) => {
    const rows = cells.map((cell, at) => `${at % width === 0 ? '<tr><td>HEAD' : ''}<td>${cell}`);
    // The sentence keeps the paragraph before from being the table's title, which each part would repeat.
    return `<p>HEAD.</p><table><tr>${'<th>HEAD'.repeat(width + 1)}${rows.join('')}</table>`;
  });
const { blocks } = fc.letrec((tie) => ({
  blocks: list(tie('block'), 4),
  block: fc.oneof(
    { maxDepth: 3 },
    { weight: 4, arbitrary: inside('p', 'p', inline) },
    { weight: 2, arbitrary: fc.constantFrom('h1', 'h2', 'h3').chain((name) => inside(name, name, words(6))) },
    inside('pre', 'pre', list(fc.oneof(words(12), fc.constantFrom('', '```', '    deep')), 14, '\n')),
    table,
    inside('blockquote', 'blockquote', tie('blocks')),
    ...['ul', 'ol'].map((name) => inside(name, name, list(inside('li', 'li', tie('blocks')), 3))),
  ),
}));
const documents = list(blocks, 3).map(markdownOf);

/** The letters that a reader sees, by the kind of block that shows them. Our tables all have the same header and labels. */
function seen(markdown) {
  const tokens = markdownIt.parse(markdown, {});
  const texts = tokens.map(({ type, content, children }) => {
    const text = type === 'inline' ? children.map((child) => child.content).join('') : content;
    // A list's numbers are text to a reader, whether or not they are markup.
    return text.replace(/HEAD|[^\p{L}\p{M}\p{Extended_Pictographic}]/gu, '');
  });
  const within = (kind) => texts.filter((_, at) => kind(tokens[at], tokens[at - 1])).join('');
  return {
    tokens,
    all: texts.join(''),
    code: within(({ type }) => type === 'fence'),
    cells: within((_, before) => before?.type === 'td_open'),
  };
}

test('every chunk fits, is valid Markdown alone, and together they hold the text in order', () => {
  check(
    fc.property(documents, fc.integer({ min: 64, max: 200 }), (markdown, size) => {
      const chunks = cut(markdown, size);
      const parts = chunks.map(({ text }) => seen(text));
      const whole = seen(markdown);
      for (const kind of ['all', 'code', 'cells']) expect(parts.map((part) => part[kind]).join('')).toBe(whole[kind]);
      for (const [at, { text, token_count }] of chunks.entries()) {
        const { tokens } = parts[at];
        expect([token_count, token_count <= size]).toEqual([count(text), true]);
        expect(tokens.filter(({ type }) => type === 'code_block')).toEqual([]);
        expect(tokens.findLast(({ type }) => /^(heading|paragraph|table)_open|fence/.test(type)).type).not.toBe(
          'heading_open',
        );
        // An open fence would swallow what an application puts after the chunk.
        expect(markdownIt.render(`${text}\n\nEND`)).toMatch(/<p>END<\/p>\n$/);
        const marks = (type) => tokens.flatMap(({ children }) => children ?? []).filter((child) => child.type === type);
        if (!/\\[*`~]/.test(markdown)) expect(marks('text').filter(({ content }) => /[*`~]/.test(content))).toEqual([]);
      }
      expect(new Set(chunks.map(({ id }) => id)).size).toBe(chunks.length);
    }),
    150,
  );
});

test('the smallest chunks, and those with an overlap, fit too', () => {
  const sizes = fc.integer({ min: 16, max: 80 });
  check(
    fc.property(documents, sizes, fc.double({ min: 0, max: 0.5, noNaN: true }), (markdown, size, share) => {
      for (const { text, token_count } of cut(markdown, size, { chunkOverlap: Math.floor(size * share) }))
        expect([token_count, token_count <= size, text.trim() === '']).toEqual([count(text), true, false]);
    }),
    60,
  );
});

test('no letter is lost from Markdown as people type it, however broken', () => {
  const pieces = ['\n', '\n\n', '    ', '\t', '- ', '1. ', '> ', '# ', '```', '~~~', '===', '---', ' | ', '**', '`'];
  const others = ['[', '](', ')', '[^1]: ', '<div>', '$$', 'Mill stone. ', 'turns and turns ', '水車'];
  const letters = (text) => text.replace(/[^\p{L}]/gu, '');
  check(
    fc.property(
      soup([...pieces, ...others, ...others.slice(-3)], 120),
      fc.integer({ min: 16, max: 60 }),
      (markdown, size) => {
        const chunks = cut(markdown, size);
        const held = [...letters(chunks.map(({ text }) => text).join(''))];
        // A header, a language or an address may be there more than once.
        let at = 0;
        for (const letter of letters(markdown.replaceAll('<div>', ''))) {
          at = held.indexOf(letter, at) + 1;
          expect(at).toBeGreaterThan(0);
        }
        for (const { text, token_count } of chunks)
          expect([token_count, token_count <= size]).toEqual([count(text), true]);
      },
    ),
    300,
  );
});

test.each([
  ['paragraphs', '\n\n', (number) => prose(`part ${number}`, 20 + (number % 5) * 12)],
  ['one paragraph', ' ', (number) => prose(`part ${number}`, 12)],
  ['a list', '\n', (number) => `- Item number ${number} is like the others`],
  ['a script without spaces', '', (number) => `第${number}の水車は川のそばで静かに回っている。`],
])('an insertion or a removal changes only the chunks around it, in %s without headings', (_, glue, partOf) => {
  const parts = Array.from({ length: 300 }, (_, number) => partOf(number));
  const known = new Set(cut(parts.join(glue), 128).map(({ id }) => id));
  const upserts = Array.from({ length: 20 }, (_, edit) => {
    const edited = edit % 2 ? parts.toSpliced(edit * 14, 1) : parts.toSpliced(edit * 14, 0, partOf(1000 + edit));
    return cut(edited.join(glue), 128).filter(({ id }) => !known.has(id)).length;
  });
  expect(known.size).toBeGreaterThan(25);
  expect(Math.max(...upserts)).toBeLessThanOrEqual(5);
  expect(upserts.reduce((total, one) => total + one) / upserts.length).toBeLessThanOrEqual(2);
});
