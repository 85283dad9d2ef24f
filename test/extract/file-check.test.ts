// A file checks itself.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortfallOf, tally, tallyOf } from '../../pipeline/extract/check/file.ts';
import { convert } from '../../pipeline/extract/pdf/index.ts';
import { workspace } from '../support/corpus.ts';
import { at, pdf } from '../support/pdf.ts';
import { check } from '../support/property.ts';
import { docx } from './office/support.ts';
import { ENGLISH, extract } from './pages.ts';

test.each([
  ['a har- bour ﬁne of 10² crowns', 'A harbour fine of 10^2 crowns', undefined],
  ['l o c k k e e p e r', 'lockkeeper', undefined],
  ['潮の満ち 引きは一日に二回', '潮の満ち引きは一日に二回', undefined],
  ['o Berths', 'Berths', undefined],
  ['Open the valve. Never exceed 40 bar.', 'Open the valve.', 4],
  ['The fee is 125 crowns', 'The fee is crowns', 1],
  ['Keep clear. Keep clear.', 'Keep clear.', 2],
  ['潮の満ち引きは一日に二回', '潮の満ち', 1],
])('of "%s", "%s" lacks %s words', (held, text, words) => {
  expect(shortfallOf(text, tally(held))).toEqual(words && { cause: 'file', words });
});

test('no order or joining of words is a loss, and every dropped word of six letters is', () => {
  const words = fc.array(fc.stringMatching(/^[a-zé0-9]{6,9}$/), { minLength: 1 });
  fc.assert(
    fc.property(words, fc.constantFrom('', ' ', '-'), (held, joiner) => {
      const reversed = held.toReversed();
      expect(shortfallOf(reversed.join(joiner), tally(held.join(' ')))).toBeUndefined();
      expect(shortfallOf(reversed.slice(1).join(joiner), tally(held.join(' ')))?.cause).toBe('file');
    }),
    { seed: 7, numRuns: 200 },
  );
});

test('a text that is yet to be counted gets the same verdict as its tally', async () => {
  const text = fc.array(fc.constantFrom('tide', 'Ebb', '12', 'ﬁ', 'é', 'ΟΣ', '𠀀', '²', '-', ' '), { maxLength: 30 });
  const joined = text.map((parts) => parts.join(''));
  await check(
    fc.property(
      fc.array(joined, { maxLength: 3 }),
      fc.array(joined, { maxLength: 2 }),
      joined,
      (texts, leftOut, own) => {
        for (const output of [own, texts.join(' '), texts.slice(1).join('')])
          expect(shortfallOf(output, { texts, leftOut })).toEqual(shortfallOf(output, tallyOf({ texts, leftOut })));
      },
    ),
  );
});

test('a PDF holds the words of its body, and not its running heads', async () => {
  const topics = ['locks', 'weirs', 'berths'];
  const body = (topic) => at(200, Array(4).fill(`The warden looks after the ${topic} in all weathers and`));
  const bytes = pdf(topics.map((topic, n) => at(30, ['Harbour gazette']) + body(topic) + at(770, [`${n + 1}`])));
  const { held } = await convert({ converter: 'pdf', bytes }, () => {});
  expect(['warden', 'weirs', 'gazette', '2'].map((word) => tallyOf(held).get(word))).toEqual([12, 4, 0, 0]);
  expect((await extract('pdf', bytes)).shortfall).toBeUndefined();
});

test('a file that loses text is exported as partial, and why and read tell the cause', async () => {
  const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const space = workspace();
  const path = space.write(
    'a.docx',
    await docx(`${paragraph(ENGLISH)}<w:unknown>${paragraph('Never exceed 40 bar.')}</w:unknown>`),
  );
  await space.ingest(path);
  const [{ url, quality_flags }] = space.documents();
  expect(quality_flags).toEqual(['partial']);
  expect((await space.cli(['why', url])).stdout).toContain(
    'about 4 of the words and numbers in the file did not come out',
  );
  expect((await space.cli(['read', path])).stderr).toContain('some of the text in the file did not come out');
});

test('a comment in an RTF file comes out', async () => {
  const space = workspace();
  const comment = String.raw`{\*\atnid A}\chatn{\*\annotation This fee is wrong}`;
  await space.ingest(space.write('fee.rtf', String.raw`{\rtf1\ansi The fee is 500 euros.${comment}\par}`), {
    minLength: 0,
  });
  const [{ markdown, quality_flags }] = space.documents();
  expect(markdown).toMatch(/^The fee is 500 euros\..*Comment: This fee is wrong/s);
  expect(quality_flags).not.toContain('partial');
});
