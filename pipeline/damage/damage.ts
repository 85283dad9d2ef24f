import { statSync } from 'node:fs';
import type { Checksum } from '../corpus/files/checksum.ts';
import type { Layout } from '../corpus/files/layout.ts';
import type { CorpusRun } from '../crawl/context.ts';

/** A file that is not as it was written. */
export interface Damage {
  path: string;
  /** Ends a sentence that starts with the path. */
  problem: string;
  /** What the user is to do. */
  remedy: string;
  /** Says what it did. It throws if the run cannot go on. Without it, every run replaces the file anyway. */
  mend?(run: CorpusRun): Promise<string>;
}

/** What was known of the corpus when its files were last found whole. */
export interface Checkpoint {
  at: number;
  segments: number[];
  /** Of the files that other programs read, which so have no trailer. By their paths within the corpus. */
  checksums: Record<string, Checksum>;
}

export interface Inspection {
  layout: Layout;
  format: number;
  /** Only the files that were written to after its time are read. */
  since: Checkpoint;
}

export const REBUILD = 'Run corpusmill export, which builds it again.';

/** The internal files of format 1 had no checksums. */
export const hasTrailers = ({ format }: Inspection): boolean => format > 1;

/** A file that is missing is not touched. */
export function isTouched({ since }: Pick<Inspection, 'since'>, path: string): boolean {
  const info = statSync(path, { throwIfNoEntry: false });
  return info !== undefined && Math.max(info.mtimeMs, info.ctimeMs) >= since.at;
}

/** Whether `read` gets to its end. An error of the system, such as a missing permission, is no damage to a file. */
export async function isReadable(read: () => unknown): Promise<boolean> {
  try {
    return (await read()) !== false;
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (syscall !== undefined && code !== 'EIO') throw error;
    return false;
  }
}
