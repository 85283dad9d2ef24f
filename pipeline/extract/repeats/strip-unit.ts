import { writeCached } from '../../corpus/files/cache.ts';
import { type Document, sha256 } from '../../corpus/records/document.ts';
import { type Extracted, extractedOf, readDocumentLines, writePart } from '../../corpus/records/documents-file.ts';
import { readFacts } from '../../corpus/records/parts.ts';
import { QUALITY_FLAGS, type QualityFlag } from '../../corpus/records/quality-flags.ts';
import { furnitureIn, HABITS } from '../../corpus/repeats/furniture.ts';
import { passageKey, passagesOf } from '../../corpus/repeats/passages.ts';
import { passagesPath, type StrippedPassages, siteHost } from '../../corpus/repeats/stored.ts';
import type { Unit } from '../../corpus/run/units.ts';
import { qualityFlags } from '../quality/index.ts';
import { proseOf } from '../quality/prose.ts';
import { removable, stripPassages } from './strip.ts';

export interface StripInput {
  whole: string;
  part: string;
  furniture: [host: string, keys: string[]][];
}

/** These come from how a file was read, so they hold for any part of its text. */
const FLAGS_OF_READING: QualityFlag[] = ['unread-pages', 'ocr'];

/** The Document with other texts, and with all that was measured of its own measured again. */
function withTexts(document: Document, text: string, markdown: string): Document {
  const prose = proseOf(text, document.content_type === 'text/plain' ? text : markdown);
  const flags = [
    ...qualityFlags(prose, document.language, text),
    ...FLAGS_OF_READING.filter((flag) => document.quality_flags.includes(flag)),
  ];
  const quality_flags = QUALITY_FLAGS.filter((flag) => flags.includes(flag));
  return { ...document, text, markdown, word_count: prose.wordCount, content_hash: sha256(text), quality_flags };
}

/** Writes a part's Documents without their hosts' furniture. */
export const stripPart: Unit<StripInput> = async ({ whole, part, furniture }, { layout }) => {
  const hosts = new Map(
    furniture.map(([host, keys]) => [host, { keys: new Set(keys), met: new Map<string, string>() }]),
  );

  const strip = ({ line, facts }: Extracted): Extracted => {
    const host = hosts.get(siteHost(facts.url) ?? '');
    if (!host || facts.rejection) return { line, facts };
    const document: Document = JSON.parse(line.toString());
    const found = removable(document.markdown, furnitureIn(passagesOf(document, facts.signposts), host.keys));
    if (found.length === 0) return { line, facts };
    const textLines = document.text.split('\n');
    for (const { kind, letters, textLine } of found) {
      const habit = kind === 'entry' || kind === 'languages' ? HABITS[kind] : null;
      if (host.keys.has(passageKey(letters))) host.met.set(passageKey(letters), textLines[textLine].trim());
      else if (habit) host.met.set(habit, `(${habit})`);
    }
    const { text, markdown, signposts } = stripPassages(document, facts.signposts ?? [], found);
    return extractedOf(withTexts(document, text, markdown), { ...facts, signposts });
  };

  await writePart(layout, part, async (add) => {
    const facts = readFacts(layout, whole);
    let at = 0;
    for (const line of readDocumentLines(layout, whole)) add(strip({ line, facts: facts[at++] }));
  });
  const passages: StrippedPassages = [...hosts].map(([host, { met }]) => [host, [...met]]);
  await writeCached(passagesPath(layout, part), passages);
};
