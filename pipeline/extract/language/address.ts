import { isoCode } from '../../corpus/records/language-codes.ts';

/** A locale as a folder, as the host's first label, or as a parameter: `/pt-BR/`, `//de.`, `?lang=fr`. */
const LOCALE_IN_URL =
  /(?:\/\/(?=[a-z]{2}\.[^/]+\.)|\/|[?&](?:lang|hl|locale)=)([a-z]{2})(?:[-_][a-z]{2,4})?(?=[/.&]|$)/gi;

/** The language that an address names. Many translated sites state it nowhere else. */
export function languageInUrl(url: string): string | null {
  if (url.search(LOCALE_IN_URL) < 0) return null;
  return [...url.matchAll(LOCALE_IN_URL)].map(([, tag]) => isoCode(tag)).findLast(Boolean) ?? null;
}
