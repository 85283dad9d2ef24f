import { gunzipSync, gzipSync } from 'node:zlib';
import { GZIP_LEVEL } from './atomic.ts';

/** Compressing less would save too little to be worth the time. */
const PLAIN_CHARACTERS = 2 ** 14;
/** No JSON starts with gzip's first byte. */
const GZIP_START = 0x1f;

/** A value as JSON, which is compressed if it is long. */
export function packJson(value: unknown): string | Buffer {
  const json = JSON.stringify(value);
  return json?.length > PLAIN_CHARACTERS ? gzipSync(json, { level: GZIP_LEVEL }) : json;
}

export function unpackJson<T>(packed: string | Uint8Array): T {
  return JSON.parse(String(packed[0] === GZIP_START ? gunzipSync(packed) : packed));
}
