// What a Hugging Face `tokenizer.json` says of its tokens.

export interface TokenizerJson {
  added_tokens?: { id: number; content: string; special?: boolean }[];
  model: {
    /** Unigram has a list of pieces with their scores, and the other models have ids by token. */
    vocab: Record<string, number> | [piece: string, score: number][];
    merges?: (string | [string, string])[];
    unk_token?: string | null;
  };
}

/** How the common families of models spell the end of a text. */
export const USUAL_ENDS = ['<|endoftext|>', '<|end_of_text|>', '</s>', '<eos>', '[EOS]', '<｜end▁of▁sentence｜>'];

export function idsOf({ added_tokens = [], model: { vocab } }: TokenizerJson): Map<string, number> {
  const own = Array.isArray(vocab) ? vocab.map(([piece], id) => [piece, id] as const) : Object.entries(vocab);
  return new Map([...own, ...added_tokens.map(({ content, id }) => [content, id] as const)]);
}

export function specialsOf({ added_tokens = [] }: TokenizerJson): Set<string> {
  const specials = added_tokens.filter(({ content, special }) => special || USUAL_ENDS.includes(content));
  return new Set(specials.map(({ content }) => content));
}

/** The same tokenizer, but no text comes out as a special token. All other tokens keep their ids. */
export function withoutSpecials(json: TokenizerJson): TokenizerJson {
  const specials = specialsOf(json);
  const { vocab, merges, unk_token } = json.model;
  // A single character has no other way to be spelt.
  const goes = (token: string): boolean => specials.has(token) && token.length > 1 && token !== unk_token;
  const model = {
    ...json.model,
    // A piece's id is its place, so it stays, under a name that no text has: half of a surrogate pair.
    vocab: Array.isArray(vocab)
      ? vocab.map(([piece, score], id): [string, number] => [goes(piece) ? `\ud800${id}` : piece, score])
      : Object.fromEntries(Object.entries(vocab).filter(([token]) => !goes(token))),
    merges: merges?.filter((pair) => !goes(typeof pair === 'string' ? pair.replace(' ', '') : pair.join(''))),
  };
  return { ...json, model, added_tokens: (json.added_tokens ?? []).filter(({ content }) => !specials.has(content)) };
}
