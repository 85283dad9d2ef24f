import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonLine } from '../../pipeline/corpus/files/lines.ts';
import { storedChunk } from '../../pipeline/corpus/records/chunk.ts';
import { chunkArray, chunkIdIn, chunkLines } from '../../pipeline/corpus/records/chunk-line.ts';
import { cutDocument } from '../../pipeline/export/chunks/cut.ts';

const PARTS = ['},{"id":"', '},{', ',"source":', ',"published":', '\\', '"', '\n\n', '\n\n# ', ' word', 'é\u2028'];
const texts = fc.array(fc.constantFrom(...PARTS), { size: 'max', maxLength: 40 }).map((parts) => parts.join(''));

test("chunks' lines are cut out of their stored array, whatever their texts hold", () => {
  fc.assert(
    fc.property(texts, texts, texts, (markdown, title, source) => {
      const page = { url: 'https://example.org/', language: null, published: null, content_type: 'text/plain' };
      const document = { ...page, id: 'a'.repeat(32), title, markdown };
      const chunks = cutDocument(document, [], { chunk: 64, chunkOverlap: 0 }, ({ length }) => length);
      const lines = chunkLines(chunkArray(chunks.map(storedChunk)), source);
      expect(lines.map(String)).toEqual(chunks.map((chunk) => jsonLine({ ...chunk, source })));
      expect(lines.map(chunkIdIn)).toEqual(chunks.map(({ id }) => id));
    }),
    { seed: 1, numRuns: 200 },
  );
});
