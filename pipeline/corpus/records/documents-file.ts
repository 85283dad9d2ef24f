// `extracted/` holds the Documents of each raw segment, a line for each record, and beside them their facts.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readCached } from '../files/cache.ts';
import { CachedList } from '../files/cached-list.ts';
import type { Layout } from '../files/layout.ts';
import { LineReader, LineWriter, memberFiles } from '../files/members.ts';
import type { ScriptNeed } from '../parsing/rendered.ts';
import type { StatedLanguage } from './content.ts';
import { type Check, withoutCoverage } from './coverage.ts';
import type { Document } from './document.ts';
import { sha256 } from './document.ts';
import { lineOf } from './document-line.ts';
import { countMasks, type MaskCounts } from './mask-labels.ts';
import type { Scores } from './measures.ts';
import type { Failure } from './reasons.ts';
import type { Signpost } from './signpost.ts';
import { utf8Of } from './utf8.ts';

type Copied = 'id' | 'url' | 'language' | 'content_hash' | 'opt_outs' | 'quality_flags' | 'canonical_url';

/** One use of a plug-in's format, transform or filter on one document. */
export interface PluginCall {
  /** As `hookName` gives it. */
  hook: string;
  failed: boolean;
}

/** What extraction has found that is not in the Document itself. */
export interface Findings extends Check {
  /** Its record in our `raw/`. A Document from another corpus's export cites one in that corpus. */
  record: string;
  /** As `RawPage.origin`. */
  origin?: string;
  rejection: Failure | null;
  needsJavaScript: ScriptNeed;
  misdeclaresLanguage?: boolean;
  pluginCalls?: PluginCall[];
  /** In how many runs its extraction has run past the time limit, or lost its converter. */
  overruns?: number;
  statedLanguage?: StatedLanguage;
  declaredLanguage?: string | null;
  signposts?: Signpost[];
  /** See `packed`. A page that could not be read has none. */
  measures?: string;
  /** See `carriedIn`. */
  carried?: Scores;
  /** The `content_hash` that it had before it lost repeated passages or lines, if it has. */
  unstripped?: string;
}

/** What the later steps need of a Document without reading it. */
export interface Facts
  extends Findings,
    Pick<Document, Copied | 'language_score' | 'license' | 'extractor' | 'word_count' | 'fetched_at'> {
  /** See `digestOf`. */
  digest: string;
  /** The length of the text. */
  characters: number;
  /** Of the Document's line. */
  bytes: number;
  masks?: MaskCounts;
}

/** A Document on its way through the steps. One that is stored is read only if a step asks for it. */
export interface Extracted {
  facts: Facts;
  line(): Buffer;
  document(): Document;
}

/** Differs when two Documents differ in any field but `fetched_at`, `warc_record_id` and the coverage in `scores`. */
export function digestOf(document: Document): string {
  // content_hash stands for the text.
  // The change log holds the source and the split beside the digest.
  const { source: _, split: __, ...own } = document;
  const fields = { ...own, text: null, markdown: null, fetched_at: null, warc_record_id: null };
  fields.scores = withoutCoverage(document.scores);
  return sha256(Buffer.concat([Buffer.from(JSON.stringify(fields)), utf8Of(document.markdown)])).slice(0, 16);
}

export function extractedOf(document: Document, findings: Findings): Extracted {
  const line = lineOf(document);
  const own = {
    id: document.id,
    url: document.url,
    language: document.language,
    language_score: document.language_score,
    content_hash: document.content_hash,
    opt_outs: document.opt_outs,
    quality_flags: document.quality_flags,
    canonical_url: document.canonical_url,
    license: document.license,
    extractor: document.extractor,
    word_count: document.word_count,
    fetched_at: document.fetched_at,
    characters: document.text.length,
    bytes: line.length,
    digest: digestOf(document),
    masks: countMasks(document.text),
  };
  // The findings may be all the facts of an earlier form of this Document.
  return { facts: Object.assign({}, findings, own), line: () => line, document: () => document };
}

/** The facts are written last, so they also say that the Documents are there. */
export function extractedFiles(layout: Layout, name: string): [facts: string, ...others: string[]] {
  const base = join(layout.extracted, name);
  return [`${base}.facts`, ...memberFiles(base, 'documents')];
}

export const isExtracted = (layout: Layout, name: string): boolean => extractedFiles(layout, name).every(existsSync);

export function readExtracted(layout: Layout, name: string): Extracted[] {
  const lines = new LineReader(join(layout.extracted, name), 'documents');
  let last: { at: number; document: Document } | undefined;
  const documentAt = (at: number): Document => {
    if (last?.at !== at) last = { at, document: JSON.parse(lines.at(at).toString()) };
    return last.document;
  };
  return readCached<Facts[]>(extractedFiles(layout, name)[0]).map((facts, at) => ({
    facts,
    line: () => lines.at(at),
    document: () => documentAt(at),
  }));
}

/** Passes Documents on, and stores them under a name on the way. */
export async function* storing(
  layout: Layout,
  name: string,
  documents: AsyncIterable<Extracted>,
): AsyncGenerator<Extracted> {
  const lines = new LineWriter(join(layout.extracted, name), 'documents');
  const facts = new CachedList<Facts>(extractedFiles(layout, name)[0]);
  try {
    for await (const extracted of documents) {
      lines.add(extracted.line());
      facts.push(extracted.facts);
      yield extracted;
    }
    await lines.commit();
    await facts.commit();
  } finally {
    await Promise.all([lines.discard(), facts.discard()]);
  }
}
