import { isUtf8 } from 'node:buffer';
import { crc32 } from 'node:zlib';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import yauzl from 'yauzl';
import { messageOf } from '../../corpus/errors.ts';
import { kindOfFolderNamed } from '../../corpus/files/exclusions.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { hasExtension } from '../../formats/detect.ts';
import { Refusal } from '../../rows/format.ts';
import { isArchive } from '../containers.ts';
import type { IngestRules, SourceFile } from '../item.ts';
import { type Allowance, LIMITS, type Member } from './member.ts';

const SYMBOLIC_LINK = 0o12;
const UTF8_FLAG = 0x800;

/** Null if neither the archive nor `encoding` says how to read it. macOS and Linux write UTF-8 without saying so. */
function nameOf({ fileNameRaw, extraFields }: yauzl.Entry, encoding?: string | null): string | null {
  // An extra field may have the name in UTF-8.
  const name = yauzl.getFileNameLowLevel(UTF8_FLAG, fileNameRaw, extraFields, false);
  if (isUtf8(fileNameRaw) || !name.includes('\ufffd')) return name;
  const decoder = encoding ? new TextDecoder(encoding) : null;
  if (!decoder || decoder.encoding.startsWith('utf-16')) return null;
  const decoded = decoder.decode(fileNameRaw);
  return decoded.includes('\ufffd') ? null : decoded.replaceAll('\\', '/');
}

/** In code page 437, as the format has it. What looks like a backslash may be half a character, and so starts no folder. */
function guessedName({ fileNameRaw }: yauzl.Entry): string {
  const bytes = Buffer.from(fileNameRaw.toString('latin1').replace(/(?<=[\x81-\xfe])\\/g, '_'), 'latin1');
  return yauzl.getFileNameLowLevel(0, bytes, [], false);
}

/** The file or folder on an entry's way that a walk would pass over on disk. */
function passedOver(steps: string[]): Member | undefined {
  for (const [at, step] of steps.entries()) {
    const isFolder = at < steps.length - 1;
    const isHidden = /^(?:\.|~\$|__MACOSX$)/.test(step);
    const detail = isHidden ? `a hidden ${isFolder ? 'folder' : 'file'}` : isFolder && kindOfFolderNamed(step);
    if (detail) return { name: steps.slice(0, at + 1).join('/'), failure: { reason: 'ignored', detail } };
  }
}

/** Why an entry is not inflated, if it is not. */
function refusalOf(entry: yauzl.Entry): Failure | undefined {
  const { uncompressedSize: size, compressedSize, compressionMethod, externalFileAttributes } = entry;
  if (externalFileAttributes >>> 28 === SYMBOLIC_LINK) return { reason: 'ignored', detail: 'a link' };
  if (entry.isEncrypted()) return { reason: 'unreadable', detail: 'encrypted file: it needs a password' };
  if (!entry.canDecodeFileData())
    return {
      reason: 'unreadable',
      detail: `packed by zip's method ${compressionMethod}, and not by deflate; unpack it`,
    };
  if (size > LIMITS.entryBytes && size > LIMITS.entryRatio * compressedSize)
    return { reason: 'too-large', detail: `it inflates to over the limit of ${LIMITS.entryRatio} times its size` };
}

/** yauzl holds an entry to its stated size, but does not look at its checksum. */
async function* inflated(zip: yauzl.ZipFile, entry: yauzl.Entry): AsyncGenerator<Buffer> {
  let sum = 0;
  try {
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      sum = crc32(chunk, sum);
      yield chunk;
    }
  } catch (error) {
    throw new Refusal(`damaged in its archive: ${messageOf(error)}`);
  }
  if (sum !== entry.crc32) throw new Refusal('damaged in its archive: its checksum is wrong');
}

function memberOf(zip: yauzl.ZipFile, entry: yauzl.Entry, path: string, isWacz: boolean): Member {
  const steps = path.split('/').filter((step) => step !== '' && step !== '.');
  const name = steps.join('/');
  if (steps.includes('..'))
    return { name, failure: { reason: 'unreadable', detail: 'its name has "..", which may lead out of its archive' } };
  if (isWacz && !isArchive(name))
    return { name, failure: { reason: 'ignored', detail: 'it only describes the captures of its WACZ' } };
  const failure = refusalOf(entry);
  if (failure) return { name, failure };
  return passedOver(steps) ?? { name, size: entry.uncompressedSize, inflate: () => inflated(zip, entry) };
}

function broken(error: NodeJS.ErrnoException): never {
  throw error.syscall ? error : new Refusal(`broken zip archive: ${messageOf(error).slice(0, 200)}`);
}

/** The files of a zip archive or a WACZ, none of them inflated yet. One with no name is the archive itself. */
export async function* zipMembers(
  { path, url }: SourceFile,
  allowance: Allowance,
  { encoding, warn }: Pick<IngestRules, 'encoding' | 'warn'> = {},
): AsyncGenerator<Member> {
  const zip = await yauzl.openPromise(path, { autoClose: false, decodeStrings: false }).catch(broken);
  try {
    if (zip.entryCount > allowance.entries) {
      const detail = `over the limit of ${LIMITS.entries} files in an archive and those within it; unpack it`;
      return yield { name: '', failure: { reason: 'too-large', detail } };
    }
    allowance.entries -= zip.entryCount;
    // All of the directory is read first, so a damaged one does not pass for that of fewer files.
    const members: Member[] = [];
    let guesses = 0;
    try {
      for await (const entry of zip.eachEntry()) {
        const known = nameOf(entry, encoding);
        if (known === null) guesses++;
        const name = known ?? guessedName(entry);
        if (!name.endsWith('/')) members.push(memberOf(zip, entry, name, hasExtension(url, ['.wacz'])));
      }
    } catch (error) {
      broken(error as Error);
    }
    if (guesses > 0)
      warn?.(
        'names-guessed',
        `${path} has names that are not UTF-8${encoding ? ` or ${encoding}` : ''} (${guesses}). They are read as code page 437; if that garbles them, ingest it with --encoding LABEL, such as cp866 or shift_jis.`,
      );
    const listed = new Set<string>();
    for (const member of members) {
      const isIgnored = 'failure' in member && member.failure.reason === 'ignored';
      if (!(isIgnored && listed.has(member.name))) yield member;
      if (isIgnored) listed.add(member.name);
    }
  } finally {
    zip.close();
  }
}
