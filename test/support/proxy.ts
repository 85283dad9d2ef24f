import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { onTestFinished } from 'vitest';

/** One element of DER, of under 64 KiB. */
function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const size = body.length < 256 ? [body.length] : [body.length >> 8, body.length & 255];
  return Buffer.concat([Buffer.from(body.length < 128 ? [tag, ...size] : [tag, 0x80 + size.length, ...size]), body]);
}

/** A self-signed certificate for `localhost`, or for an IPv4 address alone. Node has no function that makes one. */
export function selfSigned(address) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const sequence = (...parts) => der(0x30, ...parts);
  const ed25519 = sequence(der(0x06, [43, 101, 112]));
  const commonName = sequence(der(0x31, sequence(der(0x06, [85, 4, 3]), der(0x0c, address ? 'a test' : 'localhost'))));
  const validity = sequence(der(0x17, '200101000000Z'), der(0x18, '99991231235959Z'));
  const subjectKey = publicKey.export({ type: 'spki', format: 'der' });
  const altName =
    address && sequence(der(0x06, [85, 29, 17]), der(0x04, sequence(der(0x87, address.split('.').map(Number)))));
  const extensions = address ? [der(0xa3, sequence(altName))] : [];
  const start = [der(0xa0, der(0x02, [2])), der(0x02, [1])];
  const claims = sequence(...start, ed25519, commonName, validity, commonName, subjectKey, ...extensions);
  const certificate = sequence(claims, ed25519, der(0x03, [0], sign(null, claims, privateKey)));
  return {
    cert: new X509Certificate(certificate).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
}

/**
 * A proxy on loopback that leads every tunnel to one site, whatever host it names. In a tunnel it speaks
 * TLS as `localhost` or as `address`, with `certificate`. It answers CONNECT with `connectStatus`, which may be changed while it runs.
 */
export async function serveTunnel(site, address) {
  const identity = selfSigned(address);
  const proxy = { origin: '', certificate: identity.cert, connectStatus: 200 };
  const server = createServer();
  server.on('connect', (_request, socket) => {
    const head = `HTTP/1.1 ${proxy.connectStatus} Answer\r\n`;
    socket.on('error', () => {});
    if (proxy.connectStatus >= 300) return socket.end(`${head}Location: /portal\r\nContent-Length: 0\r\n\r\n`);
    socket.write(`${head}\r\n`);
    const tunnel = new TLSSocket(socket, { isServer: true, ...identity });
    pipeline(tunnel, connect(site.port, '127.0.0.1'), tunnel, () => {});
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  proxy.origin = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => void server.close().closeAllConnections());
  return proxy;
}
