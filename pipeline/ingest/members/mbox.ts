// A mailbox (RFC 4155): messages one after the other, each after a line that starts with "From ".

import { hash } from 'node:crypto';
import { messageOf } from '../../corpus/errors.ts';
import { BrokenStream, checkedBytes } from '../../rows/compressed.ts';
import { Refusal, unreadable } from '../../rows/format.ts';
import { tooLarge } from '../../web/client/content-encoding.ts';
import type { IngestRules, SourceFile } from '../item.ts';
import type { Member } from './member.ts';

/** Not every program escapes a "From " in a text. So the line must have a time or nothing more, and a header must follow. */
const SEPARATOR = /^\nFrom (?:-? *|.*\d:\d\d.*)\r?\n(?=[!-9;-~]+:)/;
const SEPARATOR_BYTES = 1024;
const HEAD_BYTES = 2 ** 18;
/** Mail programs rewrite other headers, such as those that say what has been read. */
const LASTING_HEADER = /^(?:message-id|date|from|to|subject):.*(?:\r?\n[ \t].*)*/gim;

/** A stream's bytes, with null in place of each separator. */
async function* separated(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer | null> {
  let rest: Buffer = Buffer.from('\n');
  function* take(until: number): Generator<Buffer | null> {
    let start = 0;
    for (let at = rest.indexOf('\nFrom '); at >= 0 && at < until; at = rest.indexOf('\nFrom ', at + 1)) {
      const separator = SEPARATOR.exec(rest.toString('latin1', at, at + SEPARATOR_BYTES));
      if (!separator) continue;
      yield* [rest.subarray(start, at), null];
      start = at + separator[0].length;
    }
    if (until > start) yield rest.subarray(start, until);
    rest = rest.subarray(Math.max(start, until));
  }
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    yield* take(rest.length - SEPARATOR_BYTES);
  }
  yield* take(rest.length);
}

/** Each message as Latin-1. Of one that is over `maxBytes`, only the start is held. */
export async function* splitMessages(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<{ text: string; isWhole: boolean }> {
  let [text, size] = ['', 0];
  const message = () => ({ text: text.replace(/\n>(>*From )/g, '\n$1').trimStart(), isWhole: size <= maxBytes });
  for await (const piece of separated(chunks)) {
    if (piece) {
      size += piece.length;
      if (size <= maxBytes || text.length < HEAD_BYTES) text += piece.toString('latin1');
      continue;
    }
    if (/\S/.test(text)) yield message();
    [text, size] = ['', 0];
  }
  if (/\S/.test(text)) yield message();
}

const digest = (text: string): string => hash('sha256', text.replace(/\s+/g, '')).slice(0, 16);

/** A message is named after its own headers, and not after its place. Its text counts only where those are not enough. */
function nameOf(text: string, taken: Set<string>): string {
  const [head] = text.slice(0, HEAD_BYTES).split(/\n\r?\n/, 1);
  const lasting = (head.match(LASTING_HEADER) ?? []).sort().join('');
  const byHeaders = /^message-id:/im.test(head) && digest(lasting);
  const name = byHeaders && !taken.has(byHeaders) ? byHeaders : digest(lasting + text.slice(head.length));
  taken.add(name);
  return `${name}.eml`;
}

export async function* mboxMembers({ path }: SourceFile, { maxBytes, signal }: IngestRules): AsyncGenerator<Member> {
  const taken = new Set<string>();
  try {
    for await (const { text, isWhole } of splitMessages(checkedBytes(path, signal), maxBytes)) {
      if (taken.size === 0 && !/^(?:\xef\xbb\xbf)?(?:From |[!-9;-~]+:)/.test(text))
        throw new Refusal('no mailbox: it does not start with a message');
      const name = nameOf(text, taken);
      yield isWhole ? { name, bytes: Buffer.from(text, 'latin1') } : { name, failure: tooLarge(maxBytes) };
    }
  } catch (error) {
    if (!(error instanceof BrokenStream)) throw error;
    yield { name: '', ...unreadable(`${error.message} (${messageOf(error.cause)})`), breaksOff: true };
  }
}
