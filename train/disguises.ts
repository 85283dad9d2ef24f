// The labelled pages are mostly short, in Latin letters, and have telling class names. These turn one into a page of
// another sort with the same content, to find where the extractor loses a body.
import { createHash } from 'node:crypto';
import { decodeHTML } from 'entities/decode';
import { escapeUTF8 } from 'entities/escape';

/** A page, and its labelled text. */
type Labelled = { html: string; text: string };

const UTILITIES = 'flex mt-4 px-6 text-sm w-full grid gap-2 mx-auto items-center font-bold py-2 leading-7'.split(' ');
const PARAGRAPHS = 300;

/** Devanagari's consonants for the Latin letters. */
const transliterated = (text: string): string =>
  text.replace(/[a-z]/gi, (letter) => String.fromCharCode(0x915 + (letter.charCodeAt(0) | 32) - 97));

function inAnotherScript({ html, text }: Labelled): Labelled {
  const converted = (own: string) => escapeUTF8(transliterated(decodeHTML(own)));
  const inTag = (tag: string) => tag.replace(/(?<=(?:title|description)" content=")[^"]+/, converted);
  return {
    html: html.replace(/<!--.*?-->|<(?:="[^"]*"|[^>])*>|[^<]+/gs, (part) =>
      part[0] === '<' ? inTag(part) : converted(part),
    ),
    text: transliterated(text),
  };
}

function withUtilityClasses({ html, text }: Labelled): Labelled {
  const utilities = (names: string) => {
    const [one, other] = createHash('sha256').update(names).digest();
    return ` class="${UTILITIES[one % UTILITIES.length]} ${UTILITIES[other % UTILITIES.length]}"`;
  };
  return { html: html.replace(/\sid=("[^"]*"|'[^']*')/g, '').replace(/\sclass=("[^"]*"|'[^']*')/g, utilities), text };
}

/** Adds paragraphs, made of the body's own words, after its last long one. */
function lengthened({ html, text }: Labelled): Labelled {
  const isInBody = ([, , own]: string[]) => text.includes(decodeHTML(own).trim().slice(0, 80));
  const last = [...html.matchAll(/(<p(?:\s[^>]*)?>)([^<]{100,})<\/p>/g)].findLast(isInBody);
  if (!last) return { html, text };
  const words = text.split(/\s+/);
  const added = Array.from({ length: PARAGRAPHS }, (_, at) => {
    const start = (at * 37) % Math.max(1, words.length - 100);
    return `${words.slice(start, start + 20 + (at % 70)).join(' ')} ${at}.`;
  });
  const end = last.index + last[0].length;
  const paragraphs = added.map((own) => `${last[1]}${escapeUTF8(own)}</p>`).join('');
  return { html: html.slice(0, end) + paragraphs + html.slice(end), text: [text, ...added].join('\n') };
}

export const DISGUISES: Record<string, (page: Labelled) => Labelled> = {
  'in another script': inAnotherScript,
  'utility classes': withUtilityClasses,
  lengthened,
  'all three': (page) => inAnotherScript(withUtilityClasses(lengthened(page))),
};
