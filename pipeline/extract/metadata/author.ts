import { type Clue, type Clues, shortText } from './clues.ts';
import type { Sources } from './sources.ts';

/** What precedes the name at the start of a byline, such as "Written by" or "Author:". */
const BY = new RegExp(
  String.raw`^(?:.{0,40}?\b(?:written|posted|published|started|submitted|words|story|text|article|articles|` +
    'created|authored|erstellt|geschrieben|verfasst) )?' +
    String.raw`(?:by|von|par|por|door|przez|author|authors|autor|autorin|auteur)(?:\(s\))?(?::\s*|\s+)`,
  'i',
);
/** A "by" that introduces a name anywhere in a line, such as after a date or a separator. */
const BY_WITHIN = new RegExp(
  String.raw`(?:^|[|•·/–—-] ?|\d,? |(?:written|posted|published|started|submitted|erstellt|geschrieben|verfasst) )` +
    String.raw`(?:by|von|author:|autor:):? (?=\S)`,
  'i',
);
/** What follows a name in a byline. */
const AFTER_NAME = new RegExp(
  String.raw`\s*[|•·/»(]|\s[-–—]\s|` +
    String.raw`,? (?:on|in|am|at|for|updated|published|posted|last|reviewed|edited|follow|stand)(?!\p{L})|` +
    String.raw`,? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|,? \d`,
  'iu',
);
const NOT_A_NAME = new RegExp(
  '^(?:by|von|authors?|admin(?:istrator)?|unknown|anonymous|null|undefined|guest|members?|profile|home|follow|share|' +
    String.raw`.*\blog ?in|sign (?:in|up)|register.*|written( by)?|posted( by)?|published|updated|veröffentlicht|` +
    'stand|jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec|' +
    String.raw`(?:about|view|more|see|read|all|meet|our|my|the author)\b.*)$|` +
    String.raw`https?:|^www\.|\.com\/|@.*\.|[{}<>?!]`,
  'i',
);
const NOT_THE_AUTHOR =
  /comment|bio\b|desc|avatar|image|photo|title|role|job|position|review|label|prefix|social|quote|testimonial/i;
const PARTICLE = /^(and|und|et|y|the|of|v[ao]n|de[lnr]?|d[aiou]|dos|l[ae]|te[nr]|bin|staff|team|(al|el|d)['’-].*)$/;
const MAX_WORDS = 6;

/**
 * The name or names in a byline, or null. A value from metadata is cut only at a separator, while visible text is also
 * cut at a date or a word such as "on".
 */
function nameIn(byline: string | undefined, isFromMetadata = false): string | null {
  if (!byline || byline.length > 200) return null;
  const rest = byline.replace(/\s+/g, ' ').trim().replace(BY, '');
  const name = (isFromMetadata ? rest.split(/ [-–|•·] /, 1)[0] : rest.split(AFTER_NAME, 1)[0]).replace(
    /^[\s,:@–—-]+|[\s,:;–—-]+$/g,
    '',
  );
  if (!/\p{L}/u.test(name) || name.length < 2 || NOT_A_NAME.test(name)) return null;
  return name.split(/,| and | & | und /).every((each) => each.trim().split(' ').length <= MAX_WORDS) ? name : null;
}

/** A check for names taken from visible text: a user name is one word, and a longer name is capitalised. */
function looksLikeName(name: string): boolean {
  const words = name.split(' ');
  return words.length === 1 || !words.some((word) => /^\p{Ll}/u.test(word) && !PARTICLE.test(word));
}

function joined(names: readonly (string | null)[]): string | null {
  return [...new Set(names.filter((name) => name !== null))].join(', ') || null;
}

function fromMarkup({ tree }: Sources, clues: readonly Clue[]): string | null {
  for (const { element, label } of clues) {
    if (NOT_THE_AUTHOR.test(label) && !/name/i.test(label)) continue;
    // The innermost element that is marked as a name has no job title or date in it.
    const inner = tree.elements.slice(element.index, element.last + 1).filter(({ name, attributes }) => {
      const own = `${attributes.class} ${attributes.itemprop} ${attributes.rel}`;
      if (/(first|given|sur|last|family)[-_]?name/i.test(own)) return false;
      return (
        /name|\bfn\b/i.test(own) || (name === 'a' && /author|autor|user|member|profile/i.test(own + attributes.href))
      );
    });
    const leaves = inner.filter((each, at) => !(inner[at + 1]?.index <= each.last));
    for (const each of [...leaves, element]) {
      const name = nameIn(each.attributes.other('content') ?? shortText(each));
      if (name && looksLikeName(name)) return name;
    }
  }
  return null;
}

function fromLines({ lines }: Clues): string | null {
  const all = lines();
  for (const [at, line] of all.entries()) {
    const by = BY_WITHIN.exec(line);
    const alone = /^(written |posted )?by:?$|^author:?$/i.test(line);
    const name = nameIn(alone ? all[at + 1] : by ? line.slice(by.index + by[0].length) : undefined);
    // A first word in "-ing" shows a sentence, such as "By Focusing On Tides", rather than a byline.
    if (name && looksLikeName(name) && !/^\w{4,}ing(?:$| \S+ )/.test(name)) return name;
  }
  return null;
}

/** Several authors are joined with ", ". The site's own name counts only where no person is named. */
export function findAuthor(sources: Sources, clues: Clues): string | null {
  const { jsonLd, meta, metas, isSiteName } = sources;
  const all = (wanted: string) => metas.filter(({ name }) => name === wanted).map(({ content }) => content);
  const stated = (names: string[]) => joined(names.map((name) => nameIn(name, true)));
  const near = clues.authors.filter(({ isNear }) => isNear);
  const finders = [
    () => stated(all('citation_author')),
    () => stated(jsonLd.works.map((work) => jsonLd.namesIn(work.author)).find((names) => names.length > 0) ?? []),
    () => stated(all('author')),
    () => nameIn(meta('parsely-author', 'sailthru.author', 'dc.creator', 'dcterms.creator', 'byl'), true),
    () => nameIn(meta('article:author', 'og:article:author'), true),
    () => fromMarkup(sources, near),
    () => fromLines(clues),
    () => fromMarkup(sources, clues.authors),
    () => (/^written by$/i.test(meta('twitter:label1') ?? '') ? nameIn(meta('twitter:data1'), true) : null),
  ];
  let site: string | null = null;
  for (const find of finders) {
    const name = find();
    if (name && !isSiteName(name)) return name;
    site ??= name;
  }
  return site;
}
