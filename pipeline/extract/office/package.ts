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
const NO_TEXT =
  /\/$|\.(?:png|jpe?g|gif|bmp|tiff?|webp|[ew]mf|svm|wdp|mp[34]|m4a|wav|mov|avi|wmv|[ot]tf|odttf|woff2?|fntdata|bin)$/i;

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

export class Package {
  /** By their paths. Pictures and fonts are left out. */
  readonly parts = new Map<string, Buffer>();

  /** yauzl stops at an entry that inflates to more than its stated size, so the stated sizes can be trusted. */
  static async open(bytes: Buffer): Promise<Package> {
    const zip = await promisify<Buffer, yauzl.Options, yauzl.ZipFile>(yauzl.fromBuffer)(bytes, { lazyEntries: false });
    if (zip.entryCount > MAX_ENTRIES) {
      zip.close();
      throw new Refusal('too-large', `the archive has over ${MAX_ENTRIES} files`);
    }
    const entries: yauzl.Entry[] = [];
    await once(
      zip.on('entry', (entry) => entries.push(entry)),
      'end',
    );
    if (entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) > MAX_MIB * 2 ** 20)
      throw new Refusal('too-large', `the archive inflates to over the limit of ${MAX_MIB} MiB`);
    if (entries.some((entry) => entry.isEncrypted())) throw new Refusal('unreadable', ENCRYPTED);
    const opened = new Package();
    const streamOf = promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream).bind(zip);
    for (const entry of entries)
      if (!NO_TEXT.test(entry.fileName)) opened.parts.set(entry.fileName, await buffer(await streamOf(entry)));
    return opened;
  }

  /** Empty for a part that is missing. */
  text(path: string): string {
    const part = this.parts.get(path);
    return part ? decodeText(part, 'application/xml') : '';
  }

  /** The text of a part without which the file is not whole. */
  required(path: string): string {
    if (!this.parts.has(path)) throw new Error(`it lacks ${path || 'a part'}`);
    return this.text(path);
  }

  /** The parts that an Office Open XML part refers to. `type` is the last word of the relationship's. */
  related(path: string): { id: string; type: string; path: string }[] {
    const relationships = parseXml(this.text(posix.join(posix.dirname(path), '_rels', `${posix.basename(path)}.rels`)));
    return elementsIn(relationships, 'Relationship').map(({ attribs: { Id, Type = '', Target = '' } }) => ({
      id: Id,
      type: posix.basename(Type),
      path: resolvePart(path, Target),
    }));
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
