import { existsSync, readFileSync } from 'node:fs';
import type { Options } from '../../options/declarations.ts';
import type { Layout } from '../files/layout.ts';
import type { ReasonCounts } from './reasons.ts';

export interface ManifestFile {
  name: string;
  format: Options['format'][number];
  documents: number;
  bytes: number;
  sha256: string;
}

/** `export/manifest.json`. It holds no time of its own, so a replay gives the same bytes. */
export interface Manifest {
  format: number;
  generator: string;
  counts: { urls: number; fetched: number; exported: number; words: number; dropped: ReasonCounts };
  options: Partial<Options>;
  files: ManifestFile[];
}

export function readManifest(layout: Layout): Manifest | null {
  return existsSync(layout.manifest) ? JSON.parse(readFileSync(layout.manifest, 'utf8')) : null;
}
