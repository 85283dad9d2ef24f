import { writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { type Extracted, extractedOf } from '../../corpus/records/documents-file.ts';
import type { QualityFlag } from '../../corpus/records/quality-flags.ts';
import { furnitureIn, HABITS } from '../../corpus/repeats/furniture.ts';
import { passageKey, passagesOf } from '../../corpus/repeats/passages.ts';
import { passagesPath, type StrippedPassages, siteHost } from '../../corpus/repeats/stored.ts';
import { measure } from '../measure.ts';
import type { Furniture } from './index.ts';
import { removable, stripPassages } from './strip.ts';

/** These come from how a file was read, so they hold for any part of its text. */
const FLAGS_OF_READING: QualityFlag[] = ['unread-pages', 'ocr', 'partial', 'listing'];

/** Passes a part's Documents on without their hosts' furniture, and notes under the part's `name` what was taken out. */
export async function* stripped(
  layout: Layout,
  name: string,
  whole: AsyncIterable<Extracted>,
  furniture: Furniture,
): AsyncGenerator<Extracted> {
  const hosts = new Map(
    furniture.map(([host, keys]) => [host, { keys: new Set(keys), met: new Map<string, string>() }]),
  );

  const strip = async (extracted: Extracted): Promise<Extracted> => {
    const { facts } = extracted;
    const host = hosts.get(siteHost(facts.url) ?? '');
    if (!host || facts.rejection) return extracted;
    const document = extracted.document();
    const found = removable(document.markdown, furnitureIn(passagesOf(document, facts.signposts), host.keys));
    if (found.length === 0) return extracted;
    for (const { kind, wording } of found) {
      const habit = kind === 'entry' || kind === 'languages' ? HABITS[kind] : null;
      if (host.keys.has(passageKey(wording))) host.met.set(passageKey(wording), wording);
      else if (habit) host.met.set(habit, `(${habit})`);
    }
    const { text, markdown, signposts } = stripPassages(document, facts.signposts ?? [], found);
    const { misdeclaresLanguage, ...measures } = await measure({
      isCode: document.extractor === 'source',
      url: facts.url,
      text,
      markdown,
      isPlain: document.content_type === 'text/plain',
      declaredLanguage: facts.declaredLanguage ?? null,
      statedLanguage: facts.statedLanguage,
      flags: FLAGS_OF_READING.filter((flag) => facts.quality_flags.includes(flag)),
    });
    return extractedOf(
      { ...document, text, markdown, ...measures, token_count: null },
      { ...facts, misdeclaresLanguage, signposts },
    );
  };

  for await (const extracted of whole) yield await strip(extracted);
  const passages: StrippedPassages = [...hosts].map(([host, { met }]) => [host, [...met]]);
  await writeCached(passagesPath(layout, name), passages);
}
