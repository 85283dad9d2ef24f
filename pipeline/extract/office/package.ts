// The zip archives that Office Open XML, OpenDocument and EPUB files are.

import { once } from 'node:events';
import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import yauzl from 'yauzl';
import { decodeText } from '../../corpus/records/raw-page.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { elementsIn, parseXml } from '../xml.ts';

const MAX_MIB = 256;
const MAX_ENTRIES = 50_000;
/** Folders, what lies in those for media and embedded files, and pictures, sound, video and fonts anywhere. */
const NO_TEXT =
  /\/$|^(?:(?:ppt|word|xl)\/(?:media|embeddings)|Media|Pictures)\/(?!.*\.(?:x?html?|xml|css|opf)$)|\.(?:png|jpe?g|gif|bmp|tiff?|webp|[ew]mf|svm|wdp|mp[34]|mpe?g|m4[av]|wav|aac|og[agv]|opus|flac|mov|avi|wm[av]|webm|mkv|[ot]tf|odttf|woff2?|fntdata|(?<!activeX\d+\.)bin)$/i;

/** Thrown where a file shows that it will not be read. */
export class Refusal extends Error {
  readonly failure: Failure;

  constructor(reason: Failure['reason'], detail: string) {
    super(detail);
    this.failure = { reason, detail };
  }
}

export const ENCRYPTED = 'encrypted file: it needs a password';

/** The path that a link in one part leads to. */
export function resolvePart(from: string, target: string): string {
  return posix.resolve('/', posix.dirname(from), percentDecode(target)).slice(1);
}

/**
 * The entries of an archive that may hold text, if they are within the limits. yauzl stops at an entry that inflates to
 * more than its stated size, so the stated sizes can be trusted.
 */
export async function entriesToRead(zip: yauzl.ZipFile): Promise<yauzl.Entry[]> {
  if (zip.entryCount > MAX_ENTRIES) throw new Refusal('too-large', `the archive has over ${MAX_ENTRIES} files`);
  const entries: yauzl.Entry[] = [];
  zip.on('entry', (entry) => {
    if (!NO_TEXT.test(entry.fileName)) entries.push(entry);
    zip.readEntry();
  });
  const end = once(zip, 'end');
  zip.readEntry();
  await end;
  if (entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) > MAX_MIB * 2 ** 20)
    throw new Refusal('too-large', `the archive inflates to over the limit of ${MAX_MIB} MiB`);
  if (entries.some((entry) => entry.isEncrypted())) throw new Refusal('unreadable', ENCRYPTED);
  return entries;
}

export class Package {
  /** By their paths. Media and fonts are left out. */
  readonly parts = new Map<string, Buffer>();
  /** Each path, by its lower case. */
  readonly #spellings = new Map<string, string>();

  static async open(bytes: Buffer): Promise<Package> {
    const zip = await promisify<Buffer, yauzl.Options, yauzl.ZipFile>(yauzl.fromBuffer)(bytes, { lazyEntries: true });
    const opened = new Package();
    const streamOf = promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream).bind(zip);
    for (const entry of await entriesToRead(zip)) {
      opened.parts.set(entry.fileName, await buffer(await streamOf(entry)));
      opened.#spellings.set(entry.fileName.toLowerCase(), entry.fileName);
    }
    return opened;
  }

  /** The case of a path means nothing. It does to anydoc, so a part takes the spelling that it is asked for in. */
  has(path: string): boolean {
    if (this.parts.has(path)) return true;
    const spelling = this.#spellings.get(path.toLowerCase());
    if (spelling === undefined) return false;
    this.parts.set(path, this.parts.get(spelling) as Buffer).delete(spelling);
    this.#spellings.set(path.toLowerCase(), path);
    return true;
  }

  /** Empty for a part that is missing. */
  text(path: string): string {
    const part = this.has(path) && this.parts.get(path);
    return part ? decodeText(part, 'application/xml') : '';
  }

  /** The text of a part without which the file is not whole. */
  required(path: string): string {
    if (!this.has(path)) throw new Error(`it lacks ${path || 'a part'}`);
    return this.text(path);
  }

  /** The parts that an Office Open XML part refers to. `type` is the last word of the relationship's, and `target` is as written. */
  related(path: string): { id: string; type: string; path: string; target: string }[] {
    const relationships = parseXml(this.text(posix.join(posix.dirname(path), '_rels', `${posix.basename(path)}.rels`)));
    return elementsIn(relationships, 'Relationship').map(({ attribs: { Id, Type = '', Target = '' } }) => {
      const part = resolvePart(path, Target);
      this.has(part);
      return { id: Id, type: posix.basename(Type), path: part, target: Target };
    });
  }

  /** The path of the first related part of a type, or an empty one. */
  find(path: string, type: string): string {
    return this.related(path).find((part) => part.type === type)?.path ?? '';
  }

  rewrite(path: string, change: (xml: string) => string): void {
    const xml = this.text(path);
    const changed = change(xml);
    if (changed !== xml) this.parts.set(path, Buffer.from(changed.replace(/^<\?xml[^>]*>/, '')));
  }

  async zipped(): Promise<Buffer> {
    const zip = new (await import('yazl')).ZipFile();
    for (const [path, part] of this.parts) zip.addBuffer(part, path, { compress: false });
    zip.end();
    return buffer(zip.outputStream);
  }
}
