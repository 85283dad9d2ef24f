// Node's parser refuses many a response that browsers show. So each is put right before the parser sees it.

import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { ChunkMender } from './chunks.ts';
import { HeadMender } from './head.ts';

/** A mended head that chunks follow. A 204 or a 304 has no body, whatever it says. */
const BEFORE_CHUNKS = /^\S+ (?![23]04).*\r\ntransfer-encoding: chunked\r\n\r\n$/s;

/** Stands between a socket and the parser, until the head and any chunks have passed. */
function intercept(request: ClientRequest, socket: Socket): void {
  const parsers = socket.listeners('data') as ((bytes: Buffer) => void)[];
  const heads = new HeadMender();
  let chunks: ChunkMender | null = null;
  const mend = (bytes: Buffer): Buffer | Error | null => {
    if (chunks) return chunks.add(bytes);
    const start = heads.add(bytes);
    if (start === null || start instanceof Error) return start;
    socket.off('end', onEnd);
    if (request.method !== 'HEAD' && BEFORE_CHUNKS.test(start.head)) chunks = new ChunkMender();
    const body = chunks?.add(start.body) ?? start.body;
    return body instanceof Error ? body : Buffer.concat([Buffer.from(start.head, 'latin1'), body]);
  };
  const onEnd = (): void => {
    const error = heads.end();
    if (error) request.emit('error', error);
  };
  const onData = (bytes: Buffer): void => {
    const mended = mend(bytes);
    if (mended instanceof Error) return void request.destroy(mended);
    if (mended === null) return;
    if (chunks?.isDone !== false) {
      for (const parse of parsers) socket.on('data', parse);
      socket.off('data', onData);
    }
    if (mended.length > 0) for (const parse of parsers) parse.call(socket, mended);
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
  return request
    .once('socket', (socket) => intercept(request, socket))
    .once('response', (incoming) => {
      response = incoming;
    });
}
