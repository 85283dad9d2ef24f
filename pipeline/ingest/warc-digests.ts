import { hash } from 'node:crypto';
import { toBase32 } from '@exodus/bytes/base32.js';

const LABELLED = /^(md5|sha-?1|sha-?256|sha-?512):\s*(\S+?)=*$/i;

/** Whether bytes have a digest such as `sha1:3I42…`, in base 16, 32 or 64. Undefined if it is none that we know. */
export function hasDigest(bytes: Buffer, labelled = ''): boolean | undefined {
  const [, algorithm, stated] = LABELLED.exec(labelled) ?? [];
  if (!algorithm) return undefined;
  const digest = hash(algorithm.replace('-', '').toLowerCase(), bytes, 'buffer');
  const spellings = [digest.toString('hex'), toBase32(digest), digest.toString('base64'), digest.toString('base64url')]
    .map((spelling) => spelling.replace(/=+$/, '').toLowerCase())
    .filter(({ length }) => length === stated.length);
  return spellings.length > 0 ? spellings.includes(stated.toLowerCase()) : undefined;
}

/** The ways in which a record that states no digest of its payload may be known by one. */
export function usualDigests(bytes: Buffer): string[] {
  const digest = hash('sha1', bytes, 'buffer');
  return [`sha1:${toBase32(digest)}`, `sha1:${digest.toString('hex')}`];
}
