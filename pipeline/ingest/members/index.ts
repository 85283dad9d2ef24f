// Opens the containers in a file, one within the other: zip archives, mailboxes, e-mails and PDFs.

import { causeOf } from '../../corpus/errors.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { hasExtension } from '../../formats/detect.ts';
import { eml } from '../../formats/mail.ts';
import { OFFICE } from '../../formats/office.ts';
import { Refusal, unreadable } from '../../rows/format.ts';
import { tooLarge } from '../../web/client/content-encoding.ts';
import { containerOf, holdsFiles, isArchive, isZip } from '../containers.ts';
import type { ContainerReader, IngestRules, Item, SourceFile } from '../item.ts';
import { documentIn, readItems, typeByName } from '../read-items.ts';
import { asMember, CARRIERS, type Unpack, unpacked } from './attached.ts';
import { type Allowance, allowanceFor, LIMITS, type Member } from './member.ts';
import { addressesIn } from './names.ts';
import type { Spool } from './spool.ts';

type Items = ReturnType<ContainerReader>;

/** What a run lends to the reading of containers. */
export interface Opener {
  spool: Spool;
  unpack: Unpack;
  /** Whether `forget` has erased the container at a URL with its members. New ones then stay out too. */
  isErased(url: string): Promise<boolean>;
  /** The `--prune` glob that matches a URL. */
  prunedBy(url: string): string | undefined;
}

/** Where in a file on disk the reading is. */
interface Nest extends Opener {
  rules: IngestRules;
  /** The URL of that file. */
  source: string;
  allowance: Allowance;
  /** How many containers lie around. */
  depth: number;
}

export function mayHaveMembers(url: string): boolean {
  return holdsFiles(url) || CARRIERS.some(({ extensions }) => hasExtension(url, extensions));
}

/** Why a member is not even inflated, if it is not. Otherwise its size is taken from the allowance. */
function refusalOf(url: string, size: number, { rules, source, allowance, depth, prunedBy }: Nest): Failure | null {
  for (let path = url; path.length > source.length; path = path.slice(0, path.lastIndexOf('/'))) {
    const glob = prunedBy(path);
    if (glob !== undefined) return { reason: 'pruned', detail: `matches --prune ${glob}` };
  }
  if (depth > LIMITS.depth)
    return { reason: 'too-large', detail: `it is nested deeper than the limit of ${LIMITS.depth} containers` };
  // These are not read whole, and the pictures of an office file need not be.
  if (size > rules.maxBytes && !containerOf(url) && !holdsFiles(url) && !typeByName(url, OFFICE)) {
    const isKnown = typeByName(url, rules.formats) !== undefined;
    return isKnown ? tooLarge(rules.maxBytes) : { reason: 'unsupported-type', detail: 'no format has its extension' };
  }
  if (size > allowance.bytes)
    return { reason: 'too-large', detail: `${source} inflates to over the limit of ${LIMITS.ratio} times its size` };
  allowance.bytes -= size;
  return null;
}

/** A row or record may have any URL, so its place says which member it is from. See `State.heldBy`. */
async function* fileMember(file: SourceFile, nest: Nest): Items {
  const { rules, source } = nest;
  const warn: IngestRules['warn'] = (code, message) => rules.warn?.(code, message.replaceAll(file.path, file.url));
  for await (const found of fileItems(file, { ...nest, rules: { ...rules, warn } })) {
    if ('url' in found && !found.member) {
      found.member = file.url;
      found.place &&= `${found.place}&in=${file.url.slice(source.length)}`;
    }
    yield found;
  }
}

async function* memberItems(url: string, member: Member, nest: Nest): Items {
  if ('failure' in member) return yield { url, failure: member.failure, breaksOff: member.breaksOff };
  const size = 'bytes' in member ? member.bytes.length : member.size;
  const failure = refusalOf(url, size, nest);
  if (failure) return yield { url, failure };
  try {
    // A mailbox has too many messages to write each to disk.
    if ('bytes' in member && hasExtension(url, eml.extensions)) {
      const body = Buffer.from(member.bytes.buffer, member.bytes.byteOffset, size);
      return yield* withAttachments(documentIn(url, body, eml.mediaTypes[0], nest.rules), nest);
    }
    const content = 'bytes' in member ? member.bytes : member.inflate();
    yield* nest.spool.reading(url, content, (path) => fileMember({ path, url, size }, nest));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    yield { url, ...unreadable(causeOf(error)) };
  }
}

async function* containerItems(url: string, members: AsyncIterable<Member> | Member[], nest: Nest): Items {
  const addressOf = addressesIn(url);
  const within = { ...nest, depth: nest.depth + 1 };
  let isEmpty = true;
  for await (const member of members) {
    isEmpty = false;
    yield* memberItems(addressOf(member.name), member, within);
  }
  if (isEmpty) yield { url, ...unreadable('it holds no files') };
}

/** The document is stored without its attachments, which follow it. */
async function* withAttachments(item: Item, nest: Nest): Items {
  if (!('body' in item) || !CARRIERS.some(({ name }) => name === item.kind)) return yield item;
  const { url, headers, body } = item;
  const parts = await unpacked({ url, type: headers['content-type'], body }, nest.rules.formats, nest.unpack);
  nest.rules.signal?.throwIfAborted();
  if ('reason' in parts) {
    const { reason, detail } = parts;
    return yield { url, failure: { reason, detail }, mayPass: 'mayPass' in parts || reason === 'timeout' };
  }
  if (!parts.rest) return yield item;
  yield documentIn(url, Buffer.from(parts.rest.body), parts.rest.type, nest.rules);
  if (!(await nest.isErased(url))) yield* containerItems(url, parts.attachments.map(asMember), nest);
}

async function* fileItems(file: SourceFile, nest: Nest): Items {
  const { url } = file;
  const { rules } = nest;
  if ((holdsFiles(url) || containerOf(url)) && (await nest.isErased(url))) return;
  if (holdsFiles(url) && !typeByName(url, rules.formats)) {
    const members = isZip(url)
      ? (await import('./zip.ts')).zipMembers(file, nest.allowance, rules)
      : (await import('./mbox.ts')).mboxMembers(file, rules);
    return yield* containerItems(url, members, nest);
  }
  for await (const found of readItems(file, rules)) {
    if ('url' in found && found.url === url) yield* withAttachments(found, nest);
    else yield found;
  }
}

/** The pages in a file on disk, and in all that it holds. */
export function readWithMembers(file: SourceFile, rules: IngestRules, opener: Opener): Items {
  return fileItems(file, { ...opener, rules, source: file.url, allowance: allowanceFor(file.size), depth: 0 });
}

/** The WARC files among some files and in their zip archives. Each path is good until the next is asked for. */
export async function* warcsAmong(files: AsyncIterable<{ path: string }>, spool: Spool): AsyncGenerator<string> {
  async function* itself(path: string): AsyncGenerator<string> {
    yield path;
  }
  for await (const file of files) {
    if (!('size' in file)) continue;
    const { path } = file;
    if (isArchive(path)) yield path;
    if (!isZip(path)) continue;
    const size = file.size as number;
    const allowance = allowanceFor(size);
    try {
      for await (const member of (await import('./zip.ts')).zipMembers({ path, url: path, size }, allowance)) {
        if (!('inflate' in member) || !isArchive(member.name) || member.size > allowance.bytes) continue;
        allowance.bytes -= member.size;
        yield* spool.reading(member.name, member.inflate(), itself);
      }
    } catch (error) {
      // What is wrong with an archive is reported when it is itself read.
      if (!(error instanceof Refusal) && (error as NodeJS.ErrnoException).path !== path) throw error;
    }
  }
}
