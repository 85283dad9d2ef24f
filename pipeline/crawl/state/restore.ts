import type { Layout } from '../../corpus/files/layout.ts';
import { listSegments, readSegment } from '../../corpus/warc/segments.ts';
import { scanHtml } from '../../web/answer/html-scan.ts';
import { bodyHash, fingerprintsOf, type Version } from './lifecycle.ts';
import type { State } from './state.ts';

/**
 * Reads each current record's validators and hashes back from `raw/`. Without them, the night after a lost
 * database would download and store every page again, and could not tell a bad night from a good one.
 */
export async function restoreVersions(layout: Layout, state: State): Promise<void> {
  for (const { id } of listSegments(layout)) {
    const versions = new Map<
      string,
      Omit<Version, 'segment' | 'record'> & { ofBody: ReturnType<typeof fingerprintsOf> }
    >();
    const urls = new Set<string>();
    for await (const raw of readSegment(layout, id)) {
      const hash = bodyHash(raw);
      urls.add(raw.url);
      versions.set(raw.recordId, {
        body_hash: hash,
        etag: raw.headers.etag ?? null,
        last_modified: raw.headers['last-modified'] ?? null,
        ...fingerprintsOf(hash, raw.kind === 'html' ? scanHtml(raw) : null),
        ofBody: fingerprintsOf(hash, null),
      });
    }
    const pages = [...(await state.get('pages', urls)).values()].flatMap((page) => {
      const found = versions.get(page.record ?? '');
      if (!found) return [];
      const { ofBody, ...version } = found;
      // Ingested pages are not scanned.
      return { ...page, ...version, ...(page.source !== null && ofBody) };
    });
    await state.put('pages', pages);
  }
}
