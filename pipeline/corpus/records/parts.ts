import { join } from 'node:path';
import { FORMATS } from '../../formats/index.ts';
import type { Settings } from '../../options/settings.ts';
import { type SiteTable, siteTable } from '../../options/sites.ts';
import type { PluginCall } from '../../plugins/record.ts';
import { type Layout, serial } from '../files/layout.ts';
import { unitKey } from '../run/units.ts';
import { listSegments } from '../warc/segments.ts';
import { type Document, sha256 } from './document.ts';
import type { Failure } from './reasons.ts';

export type ExtractionSettings = Pick<Settings, 'extractors' | 'maskPii' | 'plugins'> &
  SiteTable<'select' | 'remove' | 'minLength'>;

/** The Documents of one raw segment, extracted under certain settings. The later stages name their files after it. */
export interface Part {
  segment: number;
  name: string;
}

/** What the later stages need of a Document without reading it. One line of a part's facts file. */
export interface Facts
  extends Pick<Document, 'id' | 'url' | 'language' | 'content_hash' | 'opt_outs' | 'quality_flags'> {
  record: string;
  /** See `digestOf`. */
  digest: string;
  /** The length of the text. */
  characters: number;
  /** Of the Document's line. */
  bytes: number;
  rejection: Failure | null;
  needsJavaScript: boolean;
  pluginCall?: PluginCall;
}

/** All that extraction depends on, and nothing else: a change to any of it extracts the corpus again. */
export function extractionSettings(settings: Settings): ExtractionSettings {
  const { extractors, maskPii } = settings;
  const plugins = settings.plugins.filter(({ formats }) => formats.length > 0);
  return { extractors, maskPii, plugins, ...siteTable(settings, ['select', 'remove', 'minLength']) };
}

/** Oldest first. */
export function partsOf(layout: Layout, settings: Settings): Part[] {
  const key = unitKey(
    extractionSettings(settings),
    FORMATS.map(({ name }) => name),
  );
  return listSegments(layout).map(({ id, bytes }) => ({ segment: id, name: `${serial(id)}-${key}-${bytes}` }));
}

export function documentsPath(layout: Layout, part: string): string {
  return join(layout.extracted, `${part}.jsonl.gz`);
}

export function membersPath(layout: Layout, part: string): string {
  return join(layout.extracted, `${part}.members`);
}

/** Written after the documents, so it also says that they are there. */
export function factsPath(layout: Layout, part: string): string {
  return join(layout.extracted, `${part}.facts`);
}

/** Differs when two Documents differ in any field but `fetched_at` and `warc_record_id`. */
export function digestOf(document: Document): string {
  // content_hash stands for the text.
  const fields = { ...document, text: null, markdown: null, fetched_at: null, warc_record_id: null };
  return sha256(JSON.stringify(fields) + document.markdown).slice(0, 16);
}
