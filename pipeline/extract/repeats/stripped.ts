import { cachePath, readCached, writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { type Extracted, extractedOf } from '../../corpus/records/documents-file.ts';
import { furnitureIn, HABITS } from '../../corpus/repeats/furniture.ts';
import { type Cuts, withRepeatedLines } from '../../corpus/repeats/lines.ts';
import { passageKey, passagesOf } from '../../corpus/repeats/passages.ts';
import { passagesPath, type StrippedPassages, siteHost } from '../../corpus/repeats/stored.ts';
import { withTexts } from '../measure.ts';
import type { Furniture } from './index.ts';
import { removable, stripPassages } from './strip.ts';

/**
 * Passes a part's Documents on without their hosts' furniture, and without the lines that the file `cuts` names. It notes
 * under the part's `name` what furniture was taken out.
 */
export async function* stripped(
  layout: Layout,
  name: string,
  whole: AsyncIterable<Extracted> | Extracted[],
  { furniture, cuts }: { furniture: Furniture; cuts?: string },
): AsyncGenerator<Extracted> {
  const hosts = new Map(
    furniture.map(([host, keys]) => [host, { keys: new Set(keys), met: new Map<string, string>() }]),
  );

  const lines: Cuts = cuts ? readCached(cachePath(layout, 'strip', cuts)) : { keys: [], kept: [] };
  const [repeated, kept] = [new Set(lines.keys), new Map(lines.kept)];

  const strip = async (extracted: Extracted, position: number): Promise<Extracted> => {
    const { facts } = extracted;
    const host = hosts.get(siteHost(facts.url) ?? '');
    if ((!host && !cuts) || facts.rejection) return extracted;
    const document = extracted.document();
    const passages = passagesOf(document, facts.signposts);
    let found = host ? removable(document.markdown, furnitureIn(passages, host.keys)) : [];
    for (const { kind, wording } of found) {
      const habit = kind === 'entry' || kind === 'languages' ? HABITS[kind] : null;
      if (host?.keys.has(passageKey(wording))) host.met.set(passageKey(wording), wording);
      else if (habit) host?.met.set(habit, `(${habit})`);
    }
    if (cuts) {
      const own = new Set(kept.get(position));
      const goes = (key: number): boolean => repeated.has(key) && !own.has(key);
      found = removable(document.markdown, withRepeatedLines(passages, found, goes));
    }
    if (found.length === 0) return extracted;
    const { signposts, ...texts } = stripPassages(document, facts.signposts ?? [], found);
    const { document: shorter, ...findings } = await withTexts(document, texts, facts);
    return extractedOf(shorter, { ...facts, ...findings, signposts, unstripped: facts.content_hash });
  };

  let position = 0;
  for await (const extracted of whole) yield await strip(extracted, position++);
  const passages: StrippedPassages = [...hosts].map(([host, { met }]) => [host, [...met]]);
  await writeCached(passagesPath(layout, name), passages);
}
