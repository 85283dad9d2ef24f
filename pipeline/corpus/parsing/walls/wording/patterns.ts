// Wording is matched against lines in lower case, with plain spaces and apostrophes. Most entries are one language's.

/** Matches a text that has one of the phrases anywhere. */
export function anyOf(...phrases: string[]): RegExp {
  return new RegExp(phrases.join('|'));
}

/** Matches a text that is one of the phrases and nothing more. */
export function oneOf(...phrases: string[]): RegExp {
  return new RegExp(`^(?:${phrases.join('|')})$`);
}
