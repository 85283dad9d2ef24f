import { existsSync, readFileSync } from 'node:fs';
import type { Options } from '../../options/declarations.ts';
import type { Site } from '../../options/site.ts';
import { TRAIN } from '../../options/training.ts';
import type { PluginRecord } from '../../plugins/record.ts';
import type { Blocklist } from '../blocklists/lookup.ts';
import type { Layout } from '../files/layout.ts';
import type { TokenFormat } from '../tokens/token-format.ts';
import type { ReasonCounts } from './reasons.ts';
import type { ReferenceFile } from './reference.ts';

/** The folder of the token files in an export. */
export const TOKENS = 'tokens';

/** What the names of a split's shards begin with. */
export const folderOf = (split: string): string => (split === TRAIN ? '' : `${split}/`);

export interface ManifestFile {
  name: string;
  /** With `--split`. */
  split?: string;
  format: Options['format'][number];
  documents: number;
  bytes: number;
  sha256: string;
}

export type ChunkFile = Omit<ManifestFile, 'documents'> & { chunks: number };

export interface SourceCounts {
  name: string;
  documents: number;
  words: number;
  /** With a tokenizer. */
  tokens?: number;
  dropped: ReasonCounts;
}
/** `tokens` counts the end-of-text token of each document too. */
export type TokenFile = Omit<ManifestFile, 'format'> & { split: string; format: 'bin' | 'idx'; tokens: number };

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
    /** For each mask that is on, how often the exported texts have its label. */
    masks?: Record<string, number>;
  };
  /** Ingested documents of which nothing says whether they opt out. Left out if there are none. */
  opt_outs_unknown?: number;
  /** Since format 3. */
  sources?: SourceCounts[];
  /** Each file of `--block-domains`. */
  blocklists?: Blocklist[];
  /** Those that bear on this corpus. */
  options: Partial<Options>;
  sites: Pick<Site, 'url' | 'options'>[];
  plugins: Pick<PluginRecord, 'name' | 'version' | 'sha256'>[];
  /** `sha256` is that of a file, and null for an encoding. The rest comes with `--format tokens`. */
  tokenizer?: { name: string; sha256: string | null } & Partial<TokenFormat>;
  /** Each file of `--against` and `--decontaminate`. */
  references?: Pick<ReferenceFile, 'option' | 'name' | 'sha256'>[];
  /** With `--split`. `tokens` needs a tokenizer. */
  splits?: Record<string, { documents: number; tokens?: number }>;
  files: ManifestFile[];
  chunk_files?: ChunkFile[];
  token_files?: TokenFile[];
}

/** Those of the documents, the chunks and the tokens. */
export function filesOf(manifest: Manifest | null): (ManifestFile | ChunkFile | TokenFile)[] {
  return [...(manifest?.files ?? []), ...(manifest?.chunk_files ?? []), ...(manifest?.token_files ?? [])];
}

export function readManifest(layout: Layout): Manifest | null {
  return existsSync(layout.manifest) ? JSON.parse(readFileSync(layout.manifest, 'utf8')) : null;
}
