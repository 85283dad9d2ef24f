const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

export function hashString(text: string, seed: number = FNV_OFFSET): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), FNV_PRIME);
  return hash;
}

/** Two hashes of a page's visible words, by which the crawl tells that pages say the same without extracting them. */
export class TextFingerprint {
  /** Of every word. */
  exact = FNV_OFFSET;
  /** Without the words that hold a digit or a slash: dates, counters, request ids, paths. */
  gist = FNV_OFFSET;

  add(text: string, start: number, end: number): void {
    let { exact, gist } = this;
    let word = 0;
    let varies = false;
    for (let at = start; at <= end; at++) {
      const code = at < end ? text.charCodeAt(at) : 0x20;
      if (code > 0x20 && code < 0x80) {
        word = Math.imul(word ^ code, FNV_PRIME);
        varies ||= code >= 0x2f && code <= 0x39;
      } else if (word !== 0 || code >= 0x80) {
        // Any other character ends a word too, or one digit would void a whole paragraph of Chinese.
        const other = code >= 0x80 ? code : 0;
        exact = Math.imul((exact ^ word) + other, FNV_PRIME);
        if (!varies || other !== 0) gist = Math.imul((gist ^ (varies ? 0 : word)) + other, FNV_PRIME);
        word = 0;
        varies = false;
      }
    }
    this.exact = exact;
    this.gist = gist;
  }
}
