// Node's parser refuses many a response that browsers show. So the head of each is put right before the parser sees it.

import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';

/** As in Chromium. */
export const MAX_HEAD_BYTES = 256 * 1024;
/** Before the status line there may be a byte order mark, or the tail of the last response. */
const MAX_STRAY_BYTES = 1024;
const STATUS_LINE = /^HTTP(?:\/(\d)(?:\.(\d))?)?[ \t]+(\d{3})(?!\d)/i;
const FIELD_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const CONTROL_CHARACTER = /[^\t\x20-\x7e\x80-\xff]/g;

const notHttp = (): Error => new Error('the answer has no HTTP status line');

interface Field {
  name: string;
  value: string;
}

/** The one header that says where the body ends, if any does. Chunks outrank a length (RFC 9112, 6.3). */
function framingOf(fields: Field[], mayBeChunked: boolean): string[] | Error {
  const values = (name: string): string[] =>
    fields.flatMap((field) => (field.name === name ? field.value.split(',').map((value) => value.trim()) : []));
  if (mayBeChunked && values('transfer-encoding').some((coding) => coding.toLowerCase() === 'chunked'))
    return ['transfer-encoding: chunked'];
  const lengths = new Set(values('content-length').flatMap((length) => (/^\d{1,15}$/.test(length) ? +length : [])));
  if (lengths.size > 1) return new Error('the answer has two different Content-Lengths');
  return [...lengths].map((length) => `content-length: ${length}`);
}

/** A response's head, read as Latin-1, in the strict form of RFC 9112. It is empty for an interim response. */
export function mendHead(head: string): string | Error {
  const [statusLine, ...lines] = head
    .replace(/\r?\n[ \t]+/g, ' ')
    .split(/[\r\n]+/)
    .filter(Boolean);
  const [, major = '1', minor = '0', status] = STATUS_LINE.exec(statusLine) ?? [];
  if (!status) return notHttp();
  // No request of ours asks to switch protocols, so a 101 is passed over like any other 1xx.
  if (status.startsWith('1')) return '';
  const fields = lines.flatMap((line) => {
    const colon = line.indexOf(':');
    const name = line.slice(0, Math.max(0, colon)).trimEnd().toLowerCase();
    return FIELD_NAME.test(name) ? { name, value: line.slice(colon + 1).replace(CONTROL_CHARACTER, ' ') } : [];
  });
  const isOld = Number(`${major}.${minor}`) < 1.1;
  const framing = framingOf(fields, !isOld);
  if (framing instanceof Error) return framing;
  const others = fields.filter(({ name }) => name !== 'content-length' && name !== 'transfer-encoding');
  // Where the framing was in doubt, so is the start of the next response on this connection.
  const closing = others.length + framing.length < lines.length ? ['connection: close'] : [];
  const kept = others.filter(({ name }) => closing.length === 0 || name !== 'connection');
  const mended = [...kept.map(({ name, value }) => `${name}:${value}`), ...closing, ...framing];
  return [`HTTP/1.${isOld ? 0 : 1} ${status} `, ...mended, '\r\n'].join('\r\n');
}

/** Takes a response's bytes as they come, until its final head is whole. */
class HeadReader {
  /** What has come and is not yet passed on, as Latin-1. */
  pending = '';
  #searched = 0;

  /** Gives the mended head and what has come of the body. Null if more must come first. */
  add(chunk: Buffer): Buffer | Error | null {
    this.pending += chunk.toString('latin1');
    for (;;) {
      const start = this.pending.slice(0, MAX_STRAY_BYTES).search(/HTTP[/ ]\d/i);
      if (start < 0) return this.pending.length < MAX_STRAY_BYTES ? null : notHttp();
      const emptyLine = /\n\r?\n/g;
      emptyLine.lastIndex = Math.max(start, this.#searched - 2);
      const end = emptyLine.test(this.pending) ? emptyLine.lastIndex : null;
      this.#searched = end === null ? this.pending.length : 0;
      if ((end ?? this.pending.length) - start > MAX_HEAD_BYTES)
        return new Error(`its headers are over the limit of ${MAX_HEAD_BYTES / 1024} KiB`);
      if (end === null) return null;
      const head = mendHead(this.pending.slice(start, end));
      this.pending = this.pending.slice(end);
      if (head instanceof Error) return head;
      if (head) return Buffer.concat([Buffer.from(head, 'latin1'), chunk.subarray(chunk.length - this.pending.length)]);
    }
  }
}

/** Stands between a socket and the parser, until the head has passed. */
function intercept(request: ClientRequest, socket: Socket): void {
  const parsers = socket.listeners('data') as ((chunk: Buffer) => void)[];
  const reader = new HeadReader();
  const onEnd = (): void => {
    if (reader.pending)
      request.emit('error', /HTTP/i.test(reader.pending) ? new Error('its headers break off') : notHttp());
  };
  const onData = (chunk: Buffer): void => {
    const bytes = reader.add(chunk);
    if (bytes === null) return;
    if (bytes instanceof Error) return void request.destroy(bytes);
    for (const parse of parsers) socket.on('data', parse);
    socket.off('data', onData).off('end', onEnd);
    for (const parse of parsers) parse.call(socket, bytes);
  };
  socket.on('data', onData).prependListener('end', onEnd);
  for (const parse of parsers) socket.off('data', parse);
}

/** Has a request read its response as a browser would. */
export function readLeniently(request: ClientRequest): ClientRequest {
  let response: IncomingMessage | undefined;
  const emit = request.emit.bind(request) as (event: string | symbol, ...values: unknown[]) => boolean;
  // Bytes after a whole body are an error to the parser. Node then closes the connection, which is all that is needed.
  request.emit = (event: string | symbol, ...values: unknown[]) =>
    (event === 'error' && response?.complete) || emit(event, ...values);
  request.maxHeadersCount = 0;
  // got listens for one error, and a connection that ends in a bad head gives two.
  request.on('error', () => {});
  return request
    .once('socket', (socket) => intercept(request, socket))
    .once('response', (incoming) => {
      response = incoming;
    });
}
