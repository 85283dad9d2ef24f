import type { Failure } from '../../corpus/records/reasons.ts';
import { BLOCKED_CODE } from './guard.ts';

/** OpenSSL's verdicts on a chain, and Node's on the name in it. */
const CERTIFICATE_CODE = /CERT|^UNABLE_TO_|^INVALID_(?:CA|PURPOSE)$|^PATH_LENGTH_EXCEEDED$|^HOSTNAME_MISMATCH$/;

function explain(message: string, code: string): string {
  // What OpenSSL makes of an answer in plain HTTP.
  if (code === 'EPROTO' && /wrong version number|packet length too long/.test(message))
    return 'the server does not speak HTTPS on this port; try http://';
  if (CERTIFICATE_CODE.test(code)) {
    const advice = 'to trust a private authority, name its PEM file in NODE_EXTRA_CA_CERTS';
    return `its certificate is refused: ${message.split(';', 1)[0].trim().slice(0, 300)} (${code}); ${advice}`;
  }
  if (code.startsWith('HPE_')) return `Node's HTTP parser cannot take the answer: ${message} (${code})`;
  return message.includes(code) ? message : `${message} (${code})`;
}

/** What an error of the network means for a page. */
export function networkFailure(error: Error & { code?: string }): Failure {
  // Where a name has several addresses, each has an error of its own.
  const { message, code = '' }: typeof error = error instanceof AggregateError ? error.errors[0] : error;
  if (code === BLOCKED_CODE) return { reason: 'blocked-address', detail: message };
  if (code === 'ETIMEDOUT') return { reason: 'timeout', detail: message };
  return { reason: 'network-error', detail: explain(message, code).trim() };
}
