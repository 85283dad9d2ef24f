import type { Block } from '../pipeline/extract/html/block.ts';
import type { Truth } from './sets.ts';

/** For each block, the fraction of it that is content (`targets`), and how much a mistake on it costs (`weights`). */
export interface Labels {
  targets: Float32Array;
  weights: Float32Array;
}

const GRAM = 3;
/** A block of this many words is unlikely to match the labelled text by chance, so such blocks are matched first. */
const LONG = 8;
const SNIPPET_WEIGHT = 0.08;

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
const squeeze = (text: string) => text.replace(/\s+/g, ' ').trim();

/** The labelled text, each word of which can be claimed by one block only. */
class LabelledText {
  readonly words: string[];
  private readonly claimed: Uint8Array;
  private readonly places = new Map<string, number[]>();

  constructor(text: string) {
    this.words = wordsOf(text);
    this.claimed = new Uint8Array(this.words.length);
    for (let at = 0; at < this.words.length; at++) {
      for (let length = 1; length <= GRAM && at + length <= this.words.length; length++) {
        const gram = this.words.slice(at, at + length).join(' ');
        if (!this.places.get(gram)?.push(at)) this.places.set(gram, [at]);
      }
    }
  }

  /**
   * The fraction of `words` that match unclaimed runs of the labelled text, or 0 if that is under 0.3. With `claim`, a
   * non-zero result also claims those runs.
   */
  match(words: string[], claim: boolean): number {
    const gram = Math.min(GRAM, words.length);
    const taken: number[] = [];
    for (let at = 0; at + gram <= words.length; ) {
      let start = 0;
      let length = 0;
      for (const place of this.places.get(words.slice(at, at + gram).join(' ')) ?? []) {
        let run = 0;
        while (at + run < words.length && !this.claimed[place + run] && this.words[place + run] === words[at + run])
          run++;
        if (run > length) {
          start = place;
          length = run;
        }
      }
      if (length < gram) length = 0;
      for (let place = start; place < start + length; place++) {
        taken.push(place);
        this.claimed[place] = 1;
      }
      at += Math.max(1, length);
    }
    const share = taken.length / words.length;
    if (!claim || share < 0.3) for (const place of taken) this.claimed[place] = 0;
    return share < 0.3 ? 0 : share;
  }
}

function labelByText(blocks: readonly Block[], text: string): Labels {
  const wanted = new LabelledText(text);
  const words = blocks.map((block) => wordsOf(block.text));
  const found = words.map((own) => (own.length === 0 ? 0 : wanted.match(own, false)));
  // `support` measures how much matching text is near a block. It breaks ties between blocks with the same words, such
  // as a heading and its entry in a menu.
  const support = blocks.map((_, at) => {
    let total = 0;
    for (let near = Math.max(0, at - 12); near < Math.min(blocks.length, at + 13); near++) {
      if (near !== at) total += (found[near] * Math.min(words[near].length, 20) ** 2) / (near - at) ** 2;
    }
    return total;
  });
  const rank = (at: number) => (words[at].length >= LONG ? 100 : 0) + Math.round(found[at] * words[at].length);
  const order = [...blocks.keys()]
    .filter((at) => found[at] > 0)
    .sort((a, b) => rank(b) - rank(a) || support[b] - support[a]);
  const targets = new Float32Array(blocks.length);
  for (const at of order) targets[at] = words[at].length < GRAM && support[at] < 3 ? 0 : wanted.match(words[at], true);

  // A page gets less weight if much of its labelled text is not found in its blocks.
  const covered = words.reduce((total, own, at) => total + own.length * targets[at], 0) / (wanted.words.length + 1);
  const trust = Math.min(1, covered / 0.7) ** 2;
  const costOf = (count: number) => (count === 0 ? 0 : Math.min(0.2, (count + 2) / (wanted.words.length + 100)));
  return { targets, weights: Float32Array.from(words, (own) => trust * costOf(own.length)) };
}

function labelBySnippets(blocks: readonly Block[], truth: Truth): Labels {
  const texts = blocks.map((block) => squeeze(block.text));
  const targets = new Float32Array(blocks.length);
  const weights = new Float32Array(blocks.length);
  const blocksWith = (snippet: string) => [...texts.keys()].filter((at) => texts[at].includes(squeeze(snippet)));
  for (const places of (truth.without ?? []).map(blocksWith)) {
    for (const at of places) weights[at] = SNIPPET_WEIGHT / Math.sqrt(places.length);
  }
  const sure = (truth.with ?? []).map(blocksWith).flatMap((places) => (places.length === 1 ? places : []));
  // Paragraphs between two that are content, in the same element, are content too.
  const parents = new Set(sure.map((at) => blocks[at].owner.parent));
  for (let at = Math.min(...sure); at < Math.max(...sure); at++) {
    if (weights[at] > 0 || !parents.has(blocks[at].owner.parent)) continue;
    targets[at] = 1;
    weights[at] = Math.min(SNIPPET_WEIGHT / 8, 0.2 / (Math.max(...sure) - Math.min(...sure)));
  }
  for (const at of sure) {
    targets[at] = 1;
    weights[at] = SNIPPET_WEIGHT;
  }
  return { targets, weights };
}

export function labelBlocks(blocks: readonly Block[], truth: Truth): Labels {
  return truth.metric === 'snippets' ? labelBySnippets(blocks, truth) : labelByText(blocks, truth.text ?? '');
}
