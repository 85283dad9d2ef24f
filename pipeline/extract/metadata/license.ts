import { stringIn } from './json-ld.ts';
import type { Sources } from './sources.ts';

const CREATIVE_COMMONS =
  /^(?:https?:)?\/\/(?:www\.)?creativecommons\.org\/((?:licenses|publicdomain)\/[a-z-]+\/\d\.\d(?:\/[a-z]{2,3}(?=\/|$))?)/i;
/** A licence link in one of these is a picture's, not the page's. */
const CREDIT = /caption|credit|image|photo|figure/i;

const MAX_ANCESTORS = 16;

/** One spelling for each Creative Commons licence, whichever deed or translation is linked. */
function canonical(address: string, base: string): string | null {
  const path = CREATIVE_COMMONS.exec(address)?.[1];
  if (path) return `https://creativecommons.org/${path.toLowerCase()}/`;
  const href = URL.canParse(address, base) ? new URL(address, base).href : '';
  return /^https?:/.test(href) ? href : null;
}

/** The URL of the page's licence, or the licence's name if the page gives only that. */
export function findLicense({ tree, url, meta, jsonLd }: Sources): string | null {
  const stated = stringIn(jsonLd.works[0]?.license) ?? meta('dcterms.license', 'dc.rights.license', 'license');
  if (stated) return /^(https?:)?\//.test(stated) ? canonical(stated, url) : stated;
  let linked: string | null = null;
  for (const element of tree.elements) {
    const { href, rel } = element.attributes;
    if (!href) continue;
    const isDeclared = rel !== undefined && /(^|\s)license(\s|$)/i.test(rel);
    if (!isDeclared && !(href.includes('creativecommons.org') && CREATIVE_COMMONS.test(href))) continue;
    let isCredit = false;
    let inFooter = false;
    for (
      let above = element.parent, steps = 0;
      above && above.name !== 'body' && steps < MAX_ANCESTORS;
      above = above.parent, steps++
    ) {
      const label = `${above.name} ${above.attributes.class ?? ''} ${above.attributes.id ?? ''}`;
      isCredit ||= steps < 3 && CREDIT.test(label);
      inFooter ||= /footer|licen[sc]e|copyright/i.test(label);
    }
    if (isDeclared && !isCredit) return canonical(href.trim(), url);
    // A link without `rel="license"` counts only in a footer or licence notice. Elsewhere it may be a mere mention.
    if (inFooter && !isCredit) linked = canonical(href, url);
  }
  return linked;
}
