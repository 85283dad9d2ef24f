import { createHash } from 'node:crypto';

/** Numbers from 0 to below 1, the same for the same seed. */
export function random(seed) {
  let state = createHash('md5').update(String(seed)).digest().readUInt32LE();
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let value = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    value = Math.imul(value ^ (value >>> 15), 0x735a2d97);
    return ((value ^ (value >>> 15)) >>> 0) / 2 ** 32;
  };
}

const WORDS = `the of and to in a is that for with on as by from river stone garden window market harbour winter letter
  bridge forest signal copper lantern meadow engine valley thread orchard kettle ladder canvas compass carries holds
  follows opens measures gathers crosses repairs keeps turns quiet narrow early heavy bright distant steady careful
  northern wooden slowly often rarely together again beside under through after before`.split(/\s+/);

/** Sentences that share next to no shingle with those of another seed. */
export function prose(seed, words = 120) {
  const next = random(seed);
  const sentences = [];
  for (let left = words; left > 0; left -= 12) {
    const text = Array.from({ length: Math.min(12, left) }, () => WORDS[Math.floor(next() * WORDS.length)]).join(' ');
    sentences.push(`${text[0].toUpperCase()}${text.slice(1)}.`);
  }
  return sentences.join(' ');
}

export const titleOf = (name) => `Notes on ${prose(`title ${name}`, 5).slice(0, -1).toLowerCase()}`;

/** An article that says `prose(name)` and has a title of its own, under a menu of these links. */
export function page(name, links = [], { text = prose(name), title = titleOf(name), head = '', footer = '' } = {}) {
  const menu = links.map((href) => `<li><a href="${href}">more</a></li>`).join('');
  return `<!doctype html><html><head><title>${title}</title>${head}</head><body><nav><ul>${menu}</ul></nav>
<main><article><p>${text}</p></article></main><footer>${footer}</footer></body></html>`;
}
