import { existsSync, readFileSync } from 'node:fs';
import type { Options } from '../../options/declarations.ts';
import type { Site } from '../../options/site.ts';
import type { PluginRecord } from '../../plugins/record.ts';
import type { Layout } from '../files/layout.ts';
import type { ReasonCounts } from './reasons.ts';
import type { ReferenceFile } from './reference.ts';

export interface ManifestFile {
  name: string;
  format: Options['format'][number];
  documents: number;
  bytes: number;
  sha256: string;
}

export type ChunkFile = Omit<ManifestFile, 'documents'> & { chunks: number };

/** `export/manifest.json`. It holds no time of its own, so a replay gives the same bytes. */
export interface Manifest {
  format: number;
  generator: string;
  counts: {
    urls: number;
    fetched: number;
    exported: number;
    words: number;
    /** With a tokenizer. */
    tokens?: number;
    /** With `--chunk`. */
    chunks?: number;
    chunk_tokens?: number;
    dropped: ReasonCounts;
    /** The part of `dropped` that lies between `urls` and `fetched`. Since format 3. */
    unfetched?: ReasonCounts;
    /** Exported documents that reach `--threshold` with an earlier one. Left out if there are none. */
    near_copies?: number;
    /** Exported documents with the flag `partial`. Left out if there are none. */
    partial?: number;
  };
  /** Ingested documents of which nothing says whether they opt out. Left out if there are none. */
  opt_outs_unknown?: number;
  options: Partial<Options>;
  sites: Pick<Site, 'url' | 'options'>[];
  plugins: Pick<PluginRecord, 'name' | 'version' | 'sha256'>[];
  /** `sha256` is that of a file, and null for an encoding. */
  tokenizer?: { name: string; sha256: string | null };
  /** Each file of `--against` and `--decontaminate`. */
  references?: Pick<ReferenceFile, 'option' | 'name' | 'sha256'>[];
  files: ManifestFile[];
  chunk_files?: ChunkFile[];
}

/** Those of the documents and of the chunks. */
export function filesOf(manifest: Manifest | null): (ManifestFile | ChunkFile)[] {
  return [...(manifest?.files ?? []), ...(manifest?.chunk_files ?? [])];
}

export function readManifest(layout: Layout): Manifest | null {
  return existsSync(layout.manifest) ? JSON.parse(readFileSync(layout.manifest, 'utf8')) : null;
}
