import { Readable } from 'node:stream';
import { messageOf } from '../corpus/errors.ts';
import { readBytes } from '../corpus/files/lines.ts';
import { gzipMembers, type Member } from '../corpus/warc/gzip-members.ts';
import { readWarc, type WarcDamage, type WarcRecord } from '../corpus/warc/read.ts';
import { firstBytes } from '../rows/bytes.ts';
import { BrokenStream, checkedBytes, compressionOf } from '../rows/compressed.ts';
import type { IngestRules } from './item.ts';

/** Room for the HTTP head and the chunk sizes around a body that is just within the limit. */
const FRAMING_BYTES = 1 << 20;
/** How many requests may be on their way at once, before their responses. */
const OPEN_REQUESTS = 1024;

/** A record or damage, and where it lies, in words. */
type Placed = ((WarcRecord & Pick<Capture, 'member'>) | WarcDamage) & { where: string };

export interface Capture extends WarcRecord {
  where: string;
  /** That of a response's request, if the archive has it. */
  method?: string;
  /** The gzip member that holds this record and nothing else. */
  member?: Buffer;
}

/** A larger member is likely to be a whole file, which is better read as a stream. */
const MOST_MEMBER_BYTES = 2 ** 24;
/** The two line ends after a block. */
const END_BYTES = 4;

class NoMember extends Error {}

/**
 * Reads a gzip file member by member, as each has a checksum of its own. So it is inflated only once. It throws
 * `NoMember` at the first that is broken or large.
 */
async function* byMembers(
  path: string,
  maxBlockBytes: number,
): AsyncGenerator<(WarcRecord & Pick<Capture, 'member'>) | WarcDamage> {
  let last: Member | undefined;
  let end = 0;
  async function* inflate(): AsyncGenerator<Buffer> {
    for await (const member of gzipMembers(readBytes(path, false), MOST_MEMBER_BYTES)) {
      if (!member.inflated) throw new NoMember();
      last = member;
      end += member.inflated.length;
      yield member.inflated;
    }
  }
  for await (const record of readWarc(inflate(), maxBlockBytes)) {
    const length = 'head' in record && record.block ? record.head.length + record.block.length + END_BYTES : -1;
    const isAlone = length === last?.inflated?.length && record.offset + length === end;
    yield isAlone ? { ...record, member: last?.bytes } : record;
  }
}

/**
 * Reads a file whose gzip stream broke once more, by its members: as a rule, each record is one. It passes over the
 * records up to `done`, an offset in the inflated file.
 */
async function* salvage(path: string, maxBlockBytes: number, done: number): AsyncGenerator<Placed> {
  let wasIntact = true;
  let inflatedBytes = 0;
  for await (const { offset, inflated } of gzipMembers(readBytes(path, false), maxBlockBytes + FRAMING_BYTES)) {
    const place = { offset, where: `at byte ${offset}` };
    if (inflated) {
      for await (const record of readWarc(Readable.from([inflated]), maxBlockBytes))
        if (inflatedBytes + record.offset > done) yield { ...record, ...place };
    } else if (wasIntact) {
      yield { ...place, damage: 'a gzip member is broken, cut short or over --max-bytes' };
    }
    wasIntact = inflated !== null;
    inflatedBytes += inflated?.length ?? Number.POSITIVE_INFINITY;
  }
}

async function* recordsOf(path: string, maxBlockBytes: number, signal?: AbortSignal): AsyncGenerator<Placed> {
  const compression = compressionOf(await firstBytes(path, 4));
  const whereIs = (offset: number): string => `at byte ${offset}${compression ? ' of the inflated file' : ''}`;
  let done = -1;
  try {
    for await (const record of compression === 'gzip' ? byMembers(path, maxBlockBytes) : []) {
      signal?.throwIfAborted();
      yield { ...record, where: whereIs(record.offset) };
      done = record.offset;
    }
    if (compression === 'gzip') return;
  } catch (error) {
    if (!(error instanceof NoMember)) throw error;
  }
  const read = done;
  try {
    for await (const record of readWarc(checkedBytes(path, signal), maxBlockBytes)) {
      if (record.offset <= read) continue;
      yield { ...record, where: whereIs(record.offset) };
      done = record.offset;
    }
  } catch (error) {
    if (!(error instanceof BrokenStream)) throw error;
    if (compression === 'gzip') return yield* salvage(path, maxBlockBytes, done);
    const where = done < 0 ? whereIs(0) : `after the record ${whereIs(done)}`;
    yield { offset: done + 1, where, damage: `${error.message} (${messageOf(error.cause)})` };
  }
}

/** A request names its response, or the response names it. Without ids, they are known by their URL. */
function linksOf({ fields }: WarcRecord): string[] {
  const ids = `${fields['warc-record-id']} ${fields['warc-concurrent-to']}`.match(/<[^>]+>/g) ?? [];
  return ids.length > 0 ? ids : [fields['warc-target-uri']];
}

/** An archive's records but its requests, which come just before or after their responses and give those their methods. */
export async function* capturesOf(
  path: string,
  { maxBytes, signal }: IngestRules,
): AsyncGenerator<Capture | (WarcDamage & Placed)> {
  const methods = new Map<string, string>();
  let held: Capture | undefined;
  for await (const record of recordsOf(path, maxBytes + FRAMING_BYTES, signal)) {
    const type = 'fields' in record ? record.fields['warc-type'] : null;
    if (type === 'metadata') continue;
    if (type === 'request' && 'fields' in record) {
      const method = /^[A-Z]{3,16}(?= )/.exec(record.block?.toString('latin1', 0, 20) ?? '')?.[0] ?? 'GET';
      const links = linksOf(record);
      if (held && !held.method && linksOf(held).some((link) => links.includes(link))) held.method = method;
      else for (const link of links) methods.set(link, method);
      for (const oldest of methods.keys()) if (methods.size <= OPEN_REQUESTS || !methods.delete(oldest)) break;
      continue;
    }
    if (held) yield held;
    held = undefined;
    if ('damage' in record) {
      yield record;
      continue;
    }
    const link = linksOf(record).find((candidate) => methods.has(candidate)) ?? '';
    held = { ...record, method: methods.get(link) };
    methods.delete(link);
  }
  if (held) yield held;
}
