import { writeAtomic } from '../corpus/files/atomic.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { jsonLine, readJsonLines } from '../corpus/files/lines.ts';
import { readDocumentLines, writeDocuments } from '../corpus/records/documents-file.ts';
import { digestOf, type ExtractionSettings, type Facts, factsPath, type Part } from '../corpus/records/parts.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Unit } from '../corpus/run/units.ts';
import { readSegment } from '../corpus/warc/segments.ts';
import { type Extraction, extractPage, failedExtraction } from './page.ts';
import { pageOptions } from './page-options.ts';

export interface ExtractInput {
  part: Part;
  settings: ExtractionSettings;
  /** The pages, by position, that ended an earlier try of this unit. */
  overLimit: Record<number, Failure>;
  /** The same segment under the same options, before `forget` or `compact` took records out of it. */
  earlier: string | null;
}

interface Extracted {
  line: Buffer;
  facts: Facts;
}

function extractedOf({ document, rejection, needsJavaScript, pluginCall }: Extraction): Extracted {
  const line = Buffer.from(jsonLine(document));
  const { id, url, language, content_hash, opt_outs, quality_flags, warc_record_id: record } = document;
  const sizes = { characters: document.text.length, bytes: line.length };
  const facts = { id, url, record, language, content_hash, opt_outs, quality_flags, digest: digestOf(document) };
  return { line, facts: { ...facts, ...sizes, rejection, needsJavaScript, pluginCall } };
}

async function readExtracted(layout: Layout, part: string): Promise<Map<string, Extracted>> {
  const facts: Facts[] = [];
  for await (const batch of readJsonLines<Facts>(factsPath(layout, part))) facts.push(...batch);
  const byRecord = new Map<string, Extracted>();
  for (const line of readDocumentLines(layout, part)) {
    byRecord.set(facts[byRecord.size].record, { line, facts: facts[byRecord.size] });
  }
  return byRecord;
}

/** Turns one raw segment into Documents. */
export const extractSegment: Unit<ExtractInput> = async (input, { layout, step, pluginFiles }) => {
  const { part, settings, overLimit, earlier } = input;
  const optionsAt = await pageOptions(settings, pluginFiles);
  const done = earlier === null ? null : await readExtracted(layout, earlier);
  await writeAtomic(factsPath(layout, part.name), (factsFile) =>
    writeDocuments(layout, part.name, async (addLine) => {
      let position = 0;
      for await (const page of readSegment(layout, part.segment)) {
        const failure = overLimit[position];
        const options = optionsAt(page.url);
        step(position++);
        const { line, facts } =
          done?.get(page.recordId) ??
          extractedOf(failure ? failedExtraction(page, failure, options) : await extractPage(page, options));
        step(null);
        addLine(line);
        factsFile.line(JSON.stringify(facts));
      }
    }),
  );
};
