const ISO_639_1 = new Set(
  (
    'aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee ' +
    'el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is ' +
    'it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms ' +
    'mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk ' +
    'sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi ' +
    'yo za zh zu'
  ).split(' '),
);

export function isoCode(tag: string | null): string | null {
  const code = /^\s*([a-z]{2})(?![a-z])/i.exec(tag ?? '')?.[1].toLowerCase() ?? '';
  if (code === 'nb' || code === 'nn') return 'no';
  return ISO_639_1.has(code) ? code : null;
}

/** A locale as a folder, as the host's first label, or as a parameter: `/pt-BR/`, `//de.`, `?lang=fr`. */
const LOCALE_IN_URL =
  /(?:\/\/(?=[a-z]{2}\.[^/]+\.)|\/|[?&](?:lang|hl|locale)=)([a-z]{2})(?:[-_][a-z]{2,4})?(?=[/.&]|$)/gi;

/** The language that an address names. Many translated sites state it nowhere else. */
export function languageInUrl(url: string): string | null {
  return [...url.matchAll(LOCALE_IN_URL)].map(([, tag]) => isoCode(tag)).findLast(Boolean) ?? null;
}
