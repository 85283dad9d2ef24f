// What a format asks of a converter: code that reads a binary file, and so runs in a process of its own.

import type { Converted } from '../records/content.ts';
import type { Failure } from '../records/reasons.ts';

export interface OcrSettings {
  /** Tesseract's names for them. */
  languages: readonly string[];
  /** What the paths start with at which this document's pages are kept once they are read. */
  cache?: string;
}

export interface Job {
  converter: 'pdf' | 'office' | 'image' | 'msg' | 'portfolio' | 'unpack-msg' | 'unpack-pdf';
  bytes: Buffer;
  ocr?: OcrSettings;
}

/** A failure that may be the machine's and not the document's, such as a converter that was killed. */
export type Mishap = Failure & { mayPass: true };

/** `progress` starts the time limit anew. It is for work that has a limit of its own. */
export type Converter<Result = Converted> = (job: Job, progress: () => void) => Promise<Result | Failure>;

/** Has a job done within the limits on one document. */
export type Convert = (job: Job) => Promise<Converted | Failure>;
