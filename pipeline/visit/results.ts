import { existsSync } from 'node:fs';
import type { VersionRow } from '../catalog/schema.ts';
import { cachePath, readCached } from '../corpus/files/cache.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { LineReader, memberFiles } from '../corpus/files/members.ts';
import type { PluginCall } from '../corpus/records/documents-file.ts';
import type { Part } from '../corpus/records/parts.ts';
import { signaturesFile } from '../dedup/signed.ts';
import type { Steps } from './plan.ts';
/** What a visit has found of one record. All but `facets` and `cutFrom` goes into the catalog as it is. */
export interface Visited extends Omit<VersionRow, 'id' | 'facets'> {
  /** A position in `VisitResults.facets`. */
  facets: number;
  /** A hash of all that its chunks are made of. */
  cutFrom?: string;
}

/** A visit's file in the cache. It is written last. */
export interface VisitResults {
  part: Part;
  keys: Steps['keys'];
  /** JSON: each combination of `Facets` that occurs. */
  facets: string[];
  versions: Visited[];
}

/** The results of earlier visits that still hold: those of a step with today's key, by the hash of their input. */
export class EarlierResults {
  readonly remarks = new Map<string, string | null>();
  readonly signed = new Map<string, [base: string, line: number]>();
  readonly tokens = new Map<string, number>();
  readonly ids = new Map<string, [path: string, line: number]>();
  readonly chunks = new Map<string, () => Buffer>();

  constructor(layout: Layout, names: string[], keys: Steps['keys']) {
    for (const name of names) {
      const { part, keys: then, versions } = readCached<VisitResults>(cachePath(layout, 'visit', name));
      const [signed, cut] = [cachePath(layout, 'sign', part.signed), cachePath(layout, 'cut', part.chunks ?? 'none')];
      const hasSigned = then.sign === keys.sign && existsSync(signaturesFile(signed));
      const hasChunks = then.cut === keys.cut && memberFiles(cut, 'chunks').every(existsSync);
      const chunks = hasChunks ? new LineReader(cut, 'chunks') : null;
      const ids = cachePath(layout, 'tokens', part.tokens ?? 'none');
      const hasIds = then.tokens === keys.tokens && existsSync(ids);
      for (const [line, version] of versions.entries()) {
        const { record, digest, remarks, passed, tokens, cutFrom, retries } = version;
        // What made a plug-in fail, or an extraction overrun, may have passed.
        const isFinal =
          retries === null && !JSON.parse(remarks ?? '{}').pluginCalls?.some(({ failed }: PluginCall) => failed);
        // A record that was passed over may be extracted by now, and still give no text.
        if (then.judge === keys.judge && isFinal && !remarks?.includes('"skipped":true'))
          this.remarks.set(record + digest, remarks);
        if (hasSigned && passed) this.signed.set(record + digest, [signed, line]);
        if (then.count === keys.count && tokens !== null) this.tokens.set(version.content_hash, tokens);
        if (hasIds && tokens !== null) this.ids.set(version.content_hash, [ids, line]);
        if (chunks && cutFrom) this.chunks.set(cutFrom, () => chunks.at(line));
      }
    }
  }
}
