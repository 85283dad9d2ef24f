import { MASK_LABELS, type MaskName } from '../corpus/records/mask-labels.ts';
import type { Options } from '../options/declarations.ts';
import { unpacked } from '../rows/columns.ts';
import { findCards, findIbans } from './accounts.ts';
import { findEmails, findIpv4, findIpv6 } from './addresses.ts';
import { maskAcrossMarkup, throughEscapes } from './markup.ts';
import { findPhoneLinks, findPhones } from './phones.ts';
import { findPrivateKeys } from './private-keys.ts';
import { type Finder, replaceSpans, type Span } from './spans.ts';
import { findCuedTokens, findTokens } from './tokens.ts';

/** Masks plain text or Markdown. What it writes needs no escaping in Markdown, JSON or a URL. */
export interface Mask {
  (text: string): string;
  /** Masks a document's two forms, so that what is masked in its text is masked in its Markdown too. */
  both(text: string, markdown: string): [text: string, markdown: string];
  /** Where the secrets in a text are, in order. Unlike all else, one may be known only by what stands around it. */
  secretsIn(text: string): Span[];
}

export type MaskOptions = Pick<Options, 'maskPii'> & Partial<Pick<Options, 'mask'>>;

/** In the order in which they are applied: a secret or an IBAN holds digits that would pass for a card's or a telephone's. */
const FINDERS: [name: MaskName, find: Finder][] = [
  ['secrets', throughEscapes(findPrivateKeys)],
  ['secrets', throughEscapes(findTokens)],
  ['secrets', throughEscapes(findCuedTokens)],
  ['email', findEmails],
  ['ip', findIpv6],
  ['ip', findIpv4],
  ['iban', findIbans],
  ['card', findCards],
  ['phone', findPhoneLinks],
  ['phone', findPhones],
];

/** Finds these very secrets, whatever stands before them. */
const findAgain = (secrets: Set<string>): Finder =>
  throughEscapes((text) =>
    [...text.matchAll(/[\w+/-]{16,}={0,2}/g)].flatMap(({ 0: run, index }): Span[] =>
      secrets.has(run) ? [[index, index + run.length]] : [],
    ),
  );

export function maskNames({ maskPii, mask = [] }: MaskOptions): MaskName[] {
  return maskPii ? ['email', 'ip', ...mask] : mask;
}

/** Null if nothing is to be masked. */
export function maskOf(options: MaskOptions): Mask | null {
  const names = maskNames(options);
  const chosen = FINDERS.filter(([name]) => names.includes(name)).map(([name, find]) => ({
    find,
    label: MASK_LABELS[name],
  }));
  if (chosen.length === 0) return null;
  const one = (source: string): string =>
    chosen.reduce((text, { find, label }) => replaceSpans(text, find(text), () => label), source);
  const both: Mask['both'] = (...forms) =>
    chosen.reduce(([text, markdown], { find, label }) => {
      const spans = find(text);
      const values = new Set(spans.map((span) => text.slice(...span)));
      let masked = replaceSpans(markdown, find(markdown), () => label);
      if (label === MASK_LABELS.secrets && values.size > 0)
        masked = replaceSpans(masked, findAgain(values)(masked), () => label);
      return [replaceSpans(text, spans, () => label), maskAcrossMarkup(masked, values, find, label)];
    }, forms);
  const secretsIn: Mask['secretsIn'] = (text) =>
    chosen.flatMap(({ find, label }) => (label === MASK_LABELS.secrets ? find(text) : [])).sort(([a], [b]) => a - b);
  return Object.assign(one, { both, secretsIn });
}

/**
 * Masks the strings in JSON text. Each is decoded first, or the `n` of a `\n` before an address would be masked with
 * it. Everything outside strings is copied unparsed, so numbers keep their exact form.
 */
export function maskInJson(json: string, mask: Mask): string {
  // A table's cell often holds JSON in its turn.
  const maskString = (text: string): string => (unpacked(text) === text ? mask(text) : maskInJson(text, mask));
  // A column's name may tell that it holds a secret, and a key may be a list of lines.
  const secrets = mask.secretsIn(json);
  let next = 0;
  const maskAt = (start: number, end: number): string => {
    let text = maskString(JSON.parse(json.slice(start, end)));
    while (secrets[next]?.[1] <= start + 1) next++;
    for (let at = next; secrets[at]?.[0] < end - 1; at++) {
      const part = json.slice(Math.max(secrets[at][0], start + 1), Math.min(secrets[at][1], end - 1));
      const secret = part.replace(/\\[nr]|\\(?=\/)/g, '');
      if (secret) text = text.replace(secret, MASK_LABELS.secrets);
    }
    return JSON.stringify(text);
  };
  let masked = '';
  let done = 0;
  let inString = false;
  for (const { 0: mark, index } of json.matchAll(/\\.|"/g)) {
    if (mark !== '"') continue;
    const end = inString ? index + 1 : index;
    masked += inString ? maskAt(done, end) : json.slice(done, end);
    done = end;
    inString = !inString;
  }
  return masked + json.slice(done);
}
