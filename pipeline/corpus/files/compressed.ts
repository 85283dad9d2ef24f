// Tells bytes that are compressed already, as most of a PDF or an image is. Deflating those is slow and saves little.

const LEAST_BYTES = 2 ** 15;
const PROBES = 32;
const PROBE_BYTES = 256;
/** A probe of random bytes has about 162 different values. One of text in any script, or of base 64, has under 120. */
const DENSE_VALUES = 135;
/** So at most about a quarter of the bytes could have been saved. */
const MOST_SPARSE_PROBES = PROBES / 4;

function isDense(bytes: Uint8Array, start: number): boolean {
  const seen = new Uint8Array(256);
  let values = 0;
  for (let at = start; at < start + PROBE_BYTES; at++) {
    values += 1 - seen[bytes[at]];
    seen[bytes[at]] = 1;
  }
  return values >= DENSE_VALUES;
}

/** It goes by a few evenly spread probes. What is short is never worth the look. */
export function looksCompressed(bytes: Uint8Array): boolean {
  if (bytes.length < LEAST_BYTES) return false;
  const step = Math.floor(bytes.length / PROBES);
  let sparse = 0;
  for (let probe = 0; probe < PROBES; probe++)
    if (!isDense(bytes, probe * step + (step >> 1)) && ++sparse > MOST_SPARSE_PROBES) return false;
  return true;
}
