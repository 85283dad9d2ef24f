import { rmSync } from 'node:fs';
import { facetsOf } from '../catalog/facets.ts';
import type { Remarks } from '../catalog/schema.ts';
import { cachePath, readCached } from '../corpus/files/cache.ts';
import { CachedList } from '../corpus/files/cached-list.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { LineWriter } from '../corpus/files/members.ts';
import { type Chunk, chunkDigest, storedChunk } from '../corpus/records/chunk.ts';
import { chunkArray } from '../corpus/records/chunk-line.ts';
import { sha256 } from '../corpus/records/document.ts';
import { type Extracted, isExtracted, readExtracted, storing } from '../corpus/records/documents-file.ts';
import { isStripped } from '../corpus/repeats/stored.ts';
import type { StepsOverLimit, Unit, UnitContext } from '../corpus/run/units.ts';
import { loadShared } from '../corpus/tokens/shared.ts';
import { type Signature, SignatureReader, SignatureWriter, signText } from '../dedup/signed.ts';
import { subjectOf } from '../dedup/subject.ts';
import { isToBeRetried } from '../extract/index.ts';
import { judgeOf } from '../filter/judge-page.ts';
import { judged } from './judged.ts';
import type { VisitInput } from './plan.ts';
import { EarlierResults, type Visited, type VisitResults } from './results.ts';
import { keepTokenIds } from './token-ids.ts';

type Input = VisitInput & { overLimit: StepsOverLimit };

const UNCUT = { chunks: null, chunk_tokens: null };

/** A segment's Documents, from `extracted/` if they are there, and without their hosts' furniture. */
async function documentsOf(input: Input, context: UnitContext): Promise<AsyncIterable<Extracted> | Extracted[]> {
  const { layout } = context;
  const { extracted, part, steps } = input;
  const strips = part && steps && part.documents !== extracted;
  if (strips && isStripped(layout, part.documents)) return readExtracted(layout, part.documents);
  const extracting = async (): Promise<AsyncIterable<Extracted>> => {
    const { extractSegment } = await import('../extract/index.ts');
    return storing(layout, extracted, extractSegment(input, input.overLimit, context));
  };
  const whole = isExtracted(layout, extracted) ? readExtracted(layout, extracted) : await extracting();
  if (!strips) return whole;
  const { stripped } = await import('../extract/repeats/stripped.ts');
  return storing(layout, part.documents, stripped(layout, part.documents, whole, steps));
}

/** A lost extraction is made again under its old name, but without the records that are passed over by now. */
function dropStaleResults(layout: Layout, { blocklists, globs, earlierVisits, extracted }: Input): void {
  if (!blocklists?.length && !globs) return;
  for (const path of earlierVisits.map((name) => cachePath(layout, 'visit', name)))
    if (readCached<VisitResults>(path).part.documents === extracted) rmSync(path);
}

/** Takes each record of a raw segment through the steps. A Document is parsed only for a step that has yet to see it. */
export const visitPart: Unit<Input> = async (input, context) => {
  const { layout } = context;
  const { part, steps } = input;
  if (!part || !steps) {
    dropStaleResults(layout, input);
    for await (const _ of await documentsOf(input, context));
    return;
  }
  const { keys, tokenizer, dtype, size } = steps;
  const earlier = new EarlierResults(layout, input.earlierVisits, keys);
  const judge = await judgeOf(steps.filters, input.overLimit, context);
  const count = tokenizer === null ? null : await loadShared(layout, tokenizer);
  const cutter = size && (await import('../export/chunks/cut.ts'));
  const facets = new Map<string, number>();

  const ids =
    part.tokens && tokenizer && dtype ? await keepTokenIds(layout, part.tokens, tokenizer, dtype, earlier) : null;
  const signedBefore = new SignatureReader();
  const signatures = new SignatureWriter(cachePath(layout, 'sign', part.signed));
  const chunks = part.chunks ? new LineWriter(cachePath(layout, 'cut', part.chunks), 'chunks') : null;
  const versions = new CachedList<Visited>(cachePath(layout, 'visit', part.name), 'versions');

  const signed = ({ facts, document }: Extracted): Signature => {
    const known = earlier.signed.get(facts.record + facts.digest);
    return known ? signedBefore.at(...known) : signText(document().text, subjectOf(document()));
  };
  const counted = ({ facts, document }: Extracted): number | null =>
    count && (earlier.tokens.get(facts.content_hash) ?? count(document().text));
  const cut = ({ facts, document }: Extracted): Pick<Visited, 'chunks' | 'chunk_tokens' | 'cutFrom'> => {
    if (!cutter || !count) return UNCUT;
    const cutFrom = sha256(facts.digest + JSON.stringify(facts.signposts)).slice(0, 16);
    const known = earlier.chunks.get(cutFrom)?.();
    const own: Chunk[] = known
      ? JSON.parse(known.toString())
      : cutter.cutDocument(document(), facts.signposts ?? [], size, count);
    const stored = own.map(storedChunk);
    chunks?.add(known ?? chunkArray(stored));
    const digests = Object.fromEntries(own.map(({ id }, at) => [id, chunkDigest(stored[at])]));
    const tokens = own.reduce((total, chunk) => total + chunk.token_count, 0);
    return { chunks: JSON.stringify(digests), chunk_tokens: tokens, cutFrom };
  };
  const addVersion = (extracted: Extracted, verdict: Remarks): void => {
    const { facts } = extracted;
    const remarks = JSON.stringify(verdict);
    const passed = !verdict.failure;
    if (!passed) chunks?.add(chunkArray([]));
    const ownFacets = JSON.stringify(facetsOf(facts));
    if (!facets.has(ownFacets)) facets.set(ownFacets, facets.size);
    versions.push({
      url: facts.url,
      record: facts.record,
      document_id: facts.id,
      content_hash: facts.content_hash,
      digest: facts.digest,
      bytes: facts.bytes,
      words: facts.word_count,
      fetched_at: facts.fetched_at,
      facets: facets.get(ownFacets) as number,
      remarks: remarks === '{}' ? null : remarks,
      measures: facts.measures ?? null,
      language_score: facts.language_score,
      passed: Number(passed),
      tokens: passed ? (ids?.add(versions.length, extracted) ?? counted(extracted)) : null,
      retries: facts.overruns ? Number(isToBeRetried(facts)) : null,
      ...(passed ? cut(extracted) : UNCUT),
    });
  };

  try {
    for await (const batch of judged(await documentsOf(input, context), judge, earlier)) {
      for (const [extracted, { failure }] of batch) signatures.add(failure ? null : signed(extracted));
      for (const [extracted, verdict] of batch) addVersion(extracted, verdict);
    }
    await signatures.commit();
    await chunks?.commit();
    await ids?.commit();
    await versions.commit({ part, keys, facets: [...facets.keys()] } satisfies Omit<VisitResults, 'versions'>);
  } finally {
    signedBefore.close();
    await Promise.all([signatures.discard(), chunks?.discard(), ids?.discard(), versions.discard()]);
  }
};
