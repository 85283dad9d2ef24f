import { hasExtension } from '../formats/detect.ts';
import type { FormatTraits } from '../formats/format.ts';
import { FORMATS } from '../formats/index.ts';
import { ROW_FORMATS, rowFormatOf } from '../rows/index.ts';
import type { ContainerReader } from './item.ts';

const ARCHIVES = ['.warc', '.wet'];
const ZIPS = ['.zip', '.wacz'];
/** Apple Mail exports a folder with a file that is called `mbox`. */
const MAILBOXES = ['.mbox', '.mbox.gz', '/mbox'];

export const isArchive = (name: string): boolean => hasExtension(name.replace(/\.(gz|zstd?)$/i, ''), ARCHIVES);

export const isZip = (name: string): boolean => hasExtension(name, ZIPS);

/** Whether a name is that of a file which is nothing but other files. */
export const holdsFiles = (name: string): boolean => isZip(name) || hasExtension(name, MAILBOXES);

/** What reads a file that holds many documents, if its name says that it is one. */
export function containerOf(url: string): (() => Promise<ContainerReader>) | undefined {
  if (isArchive(url)) return async () => (await import('./warc.ts')).readWarcFile;
  return rowFormatOf(url) && (async () => (await import('./rows.ts')).readRowsFile);
}

/** The files that `ingest` reads, in words: ".html, .pdf or .warc". */
export function readableFiles(formats: readonly FormatTraits[] = FORMATS): string {
  const all = [...formats, ...[ZIPS, MAILBOXES, ARCHIVES].map((extensions) => ({ extensions })), ...ROW_FORMATS];
  const names = [...new Set(all.flatMap(({ extensions }) => extensions.slice(0, 1)))];
  return `${names.slice(0, -1).join(', ')} or ${names.at(-1)}`;
}
