import { facetsOf } from '../catalog/facets.ts';
import { cachePath, writeCached } from '../corpus/files/cache.ts';
import { jsonLine } from '../corpus/files/lines.ts';
import { LineWriter } from '../corpus/files/members.ts';
import { type Chunk, chunkDigest } from '../corpus/records/chunk.ts';
import type { Check } from '../corpus/records/coverage.ts';
import { sha256 } from '../corpus/records/document.ts';
import { type Extracted, type Facts, isExtracted, readExtracted, storing } from '../corpus/records/documents-file.ts';
import { isStripped } from '../corpus/repeats/stored.ts';
import type { StepsOverLimit, Unit, UnitContext } from '../corpus/run/units.ts';
import { loadShared } from '../corpus/tokens/shared.ts';
import { type SignedText, SignedTexts, SignedWriter, signText } from '../dedup/signed.ts';
import { subjectOf } from '../dedup/subject.ts';
import { isToBeRetried } from '../extract/index.ts';
import { judgeOf } from '../filter/judge-page.ts';
import type { VisitInput } from './plan.ts';
import { EarlierResults, type Visited, type VisitResults } from './results.ts';

type Input = VisitInput & { overLimit: StepsOverLimit };

const NO_CHUNKS = Buffer.from('[]');
const UNCUT = { chunks: null, chunk_tokens: null };

function checkOf({ coverage, shortfall, quality_flags }: Facts): Check {
  return { coverage, shortfall: quality_flags.includes('partial') ? (shortfall ?? { cause: 'earlier' }) : undefined };
}

/** A segment's Documents, from `extracted/` if they are there, and without their hosts' furniture. */
async function* documentsOf(input: Input, context: UnitContext): AsyncGenerator<Extracted> {
  const { layout } = context;
  const { extracted, part, steps } = input;
  const strips = part && steps && part.documents !== extracted;
  if (strips && isStripped(layout, part.documents)) return yield* readExtracted(layout, part.documents);
  async function* whole(): AsyncGenerator<Extracted> {
    if (isExtracted(layout, extracted)) return yield* readExtracted(layout, extracted);
    const { extractSegment } = await import('../extract/index.ts');
    yield* storing(layout, extracted, extractSegment(input, input.overLimit, context));
  }
  if (!strips) return yield* whole();
  const { stripped } = await import('../extract/repeats/stripped.ts');
  yield* storing(layout, part.documents, stripped(layout, part.documents, whole(), steps.furniture));
}

/** Takes each record of a raw segment through the steps. A Document is parsed only for a step that has yet to see it. */
export const visitPart: Unit<Input> = async (input, context) => {
  const { layout } = context;
  const { part, steps } = input;
  if (!part || !steps) {
    for await (const _ of documentsOf(input, context));
    return;
  }
  const { keys, tokenizer, size } = steps;
  const earlier = new EarlierResults(layout, input.earlierVisits, keys);
  const judge = await judgeOf(steps.filters, input.overLimit, context);
  const count = tokenizer === null ? null : await loadShared(layout, tokenizer);
  const cutter = size && (await import('../export/chunks/cut.ts'));
  const facets = new Map<string, number>();
  const versions: Visited[] = [];

  const signedBefore = new SignedTexts();
  const signatures = new SignedWriter(cachePath(layout, 'sign', part.signed));
  const chunks = part.chunks ? new LineWriter(cachePath(layout, 'cut', part.chunks)) : null;

  const judged = async (extracted: Extracted): Promise<string | null> => {
    const known = earlier.remarks.get(extracted.facts.record + extracted.facts.digest);
    const verdict = known === undefined ? await judge(extracted, versions.length) : JSON.parse(known ?? '{}');
    // The digest does not cover the check, so that is never taken from an earlier visit.
    const remarks = JSON.stringify({ ...verdict, ...checkOf(extracted.facts) });
    return remarks === '{}' ? null : remarks;
  };
  const signed = ({ facts, document }: Extracted): SignedText => {
    const known = earlier.signed.get(facts.record + facts.digest);
    return known ? signedBefore.text(...known) : signText(document().text, subjectOf(document()), facts.fetched_at);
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
    chunks?.add(known ?? Buffer.from(jsonLine(own)));
    const digests = Object.fromEntries(own.map((chunk) => [chunk.id, chunkDigest(chunk)]));
    const tokens = own.reduce((total, chunk) => total + chunk.token_count, 0);
    return { chunks: JSON.stringify(digests), chunk_tokens: tokens, cutFrom };
  };

  try {
    for await (const extracted of documentsOf(input, context)) {
      const { facts } = extracted;
      const remarks = await judged(extracted);
      const passed = remarks === null || !JSON.parse(remarks).failure;
      signatures.add(passed ? signed(extracted) : null);
      if (!passed) chunks?.add(NO_CHUNKS);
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
        remarks,
        passed: Number(passed),
        tokens: passed ? counted(extracted) : null,
        retries: facts.overruns ? Number(isToBeRetried(facts)) : null,
        ...(passed ? cut(extracted) : UNCUT),
      });
    }
    await signatures.commit();
    await chunks?.commit();
  } finally {
    signedBefore.close();
    await Promise.all([signatures.discard(), chunks?.discard()]);
  }
  const results: VisitResults = { part, keys, facets: [...facets.keys()], versions };
  await writeCached(cachePath(layout, 'visit', part.name), results);
};
