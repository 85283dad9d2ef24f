import { createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { deflateRawSync, gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, 'latin1')));
const OK = 'HTTP/1.1 200 OK\r\n';
const sized =
  (lines, start = OK) =>
  (body, type) =>
    bytes(`${start}Content-Type: ${type}\r\n${lines}Content-Length: ${body.length}\r\n\r\n`, body);
const chunked =
  (lines, size = (hex) => hex, after = '', end = '\r\n') =>
  (body, type) =>
    bytes(
      `${OK}Content-Type: ${type}\r\n${lines}\r\n${size(body.length.toString(16))}${end}`,
      body,
      `${end}0${end}${end}${after}`,
    );
const CHUNKS = 'Transfer-Encoding: chunked\r\n';
const gzipped = (change) => (body, type) => sized('Content-Encoding: gzip\r\n')(change(gzipSync(body)), type);
/** The server hangs up after such an answer. After any other it leaves the connection open. */
const closing = (answer) => Object.assign((...given) => answer(...given), { closes: true });

/** Ways to send a body of a type, all of which Chromium takes. */
export const SLOPPY = {
  'a header of 50 KB': sized(`Link: ${'</part.js>; rel="modulepreload", '.repeat(1600)}\r\n`),
  '3,000 headers': sized('X-Part: 1\r\n'.repeat(3000)),
  'bare line feeds': (body, type) =>
    bytes(`HTTP/1.1 200 OK\nContent-Type: ${type}\nContent-Length: ${body.length}\n\n`, body),
  'a folded line': sized('X-Policy: one\r\n  two\r\n'),
  'a space in a name': sized('Powered By: steam\r\n'),
  'a space after a name': (body, type) =>
    bytes(`${OK}Content-Type : ${type}\r\nContent-Length : ${body.length}\r\n\r\n`, body),
  'a line without a colon': sized('Warning from line 12\r\n'),
  'an empty name': sized(': nothing\r\n'),
  'a name that is not ASCII': sized('X-Gr\xfc\xdfe: 1\r\n'),
  'control bytes in values': sized('X-Trace: a\x01b\x7f\r\nETag: "\x02"\r\n'),
  'no reason phrase': sized('', 'HTTP/1.1 200\r\n'),
  'a lower-case status line': sized('', 'http/1.1  200 ok\r\n'),
  'a byte order mark before the status line': sized('', `\xef\xbb\xbf${OK}`),
  'interim answers': sized('', `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\nLink: </a.css>\n\n${OK}`),
  'two equal lengths': (body, type) => sized(`Content-Length: ${body.length}\r\n`)(body, type),
  'a length that is no number': closing((body, type) =>
    bytes(`${OK}Content-Type: ${type}\r\nContent-Length: null\r\n\r\n`, body),
  ),
  'two types': (body, type) => sized(`Content-Type: ${type}\r\n`)(body, 'image/gif'),
  'a length with chunks': chunked(`Content-Length: 7\r\n${CHUNKS}`),
  'chunked twice': chunked(CHUNKS + CHUNKS),
  'a transfer coding that is none': sized('Transfer-Encoding: identity\r\n'),
  'a padded chunk size': chunked(CHUNKS, (hex) => `${hex}   `),
  'a chunk with an extension': chunked(CHUNKS, (hex) => `${hex} ; note="a b"`),
  'chunks with bare line feeds': chunked(CHUNKS, undefined, '', '\n'),
  'bytes after the body': (body, type) => bytes(sized('')(body, type), '\n<!-- made in 3 ms -->'),
  'bytes after the chunks': chunked(CHUNKS, undefined, '<!-- made in 3 ms -->'),
  'gzip with text after it': gzipped((packed) => bytes(packed, '<!-- cached -->')),
  'gzip without its trailer': gzipped((packed) => packed.subarray(0, -8)),
  'gzip with half of its trailer': gzipped((packed) => packed.subarray(0, -4)),
  'deflate without its wrapper': (body, type) => sized('Content-Encoding: deflate\r\n')(deflateRawSync(body), type),
  'a charset as its coding': sized('Content-Encoding: UTF-8\r\n'),
};

/** Those that Chromium refuses too, each with what our detail says. */
export const HOPELESS = {
  'two different lengths': [sized('Content-Length: 5\r\n'), 'two different Content-Lengths'],
  'headers of 300 KB': [sized(`X-Part: ${'x'.repeat(300_000)}\r\n`), 'over the limit of 256 KiB'],
  'no status line': [closing((body) => body), 'no HTTP status line'],
  'a chunk size that is no number': [closing(chunked(CHUNKS, () => 'many')), 'a size is no number'],
  'a chunk that is longer than it says': [closing(chunked(CHUNKS, () => '5')), 'longer than it says'],
  'gzip that is none': [sized('Content-Encoding: gzip\r\n'), 'broken gzip'],
};

/** Those of which Chromium shows what it got. It may not be the page, so we fail. */
export const PARTIAL = {
  'a range that nobody asked for': [
    sized('Content-Range: bytes 0-999/5000\r\n', 'HTTP/1.1 206 Partial Content\r\n'),
    'HTTP 206',
  ],
  'gzip that breaks off': [gzipped((packed) => packed.subarray(0, -20)), 'broken gzip'],
  'gzip with a wrong checksum': [gzipped((packed) => bytes(packed.subarray(0, -8), '12345678')), 'broken gzip'],
  'a second gzip member that breaks off': [gzipped((packed) => bytes(packed, packed.subarray(0, 40))), 'broken gzip'],
};

/**
 * A server that writes its own bytes. `routes` maps a path to `[answer, body, type]`, or to a function of the socket.
 * With `piece`, an answer is sent in pieces of that many bytes.
 */
export async function serveBytes(routes, { piece = Number.POSITIVE_INFINITY } = {}) {
  const sockets = new Set();
  const asked = [];
  const server = createServer((socket) => {
    sockets.add(socket.setNoDelay().on('error', () => {}));
    socket.on('data', async (request) => {
      const path = request.toString().split(' ')[1];
      asked.push(path);
      const route = routes[path] ?? routes['*'] ?? [sized('', 'HTTP/1.1 404 Not Found\r\n'), ''];
      if (typeof route === 'function') return route(socket);
      const [answer, body, type = 'text/html'] = route;
      const all = answer(Buffer.from(body), type);
      for (let at = 0; at < all.length; at += piece) {
        socket.write(all.subarray(at, at + piece));
        if (at + piece < all.length) await setTimeout(1);
      }
      if (answer.closes) socket.end();
    });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, asked, sockets, url: (path = '/') => origin + path };
}

export const plainly = sized('');
