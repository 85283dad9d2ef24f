import { decodeHTMLAttribute } from 'entities/decode';

/** Attributes beyond this many are ignored, which bounds the cost of a look-up. No real element has so many. */
const MAX_OTHERS = 256;

const decoded = (value: string) => (value.includes('&') ? decodeHTMLAttribute(value) : value);

/**
 * An element's attributes, by lower-case name. An attribute without a value is `''`. Those that are read on every
 * element are fields, because objects of a fixed shape are several times faster to read than objects whose keys vary.
 */
export class Attributes {
  class: string | undefined = undefined;
  id: string | undefined = undefined;
  href: string | undefined = undefined;
  rel: string | undefined = undefined;
  role: string | undefined = undefined;
  style: string | undefined = undefined;
  hidden: string | undefined = undefined;
  itemprop: string | undefined = undefined;
  /** Alternating names and values. Most are never read, so their entities are decoded only on access. */
  private others: string[] | null = null;

  /** `value` is not yet entity-decoded. If a name occurs twice, the first value wins. */
  add(name: string, value: string): void {
    if (name === 'class') this.class ??= decoded(value);
    else if (name === 'href') this.href ??= decoded(value);
    else if (name === 'id') this.id ??= decoded(value);
    else if (name === 'style') this.style ??= decoded(value);
    else if (name === 'rel') this.rel ??= decoded(value);
    else if (name === 'role') this.role ??= decoded(value);
    else if (name === 'hidden') this.hidden ??= decoded(value);
    else if (name === 'itemprop') this.itemprop ??= decoded(value);
    else if (this.others === null) this.others = [name, value];
    else if (this.others.length < 2 * MAX_OTHERS) this.others.push(name, value);
  }

  /** An attribute that is not a field. */
  other(name: string): string | undefined {
    const { others } = this;
    if (others === null) return undefined;
    for (let at = 0; at < others.length; at += 2) if (others[at] === name) return decoded(others[at + 1]);
    return undefined;
  }

  hasOther(names: ReadonlySet<string>): boolean {
    const { others } = this;
    for (let at = 0; others !== null && at < others.length; at += 2) if (names.has(others[at])) return true;
    return false;
  }

  get(name: string): string | undefined {
    return name !== 'others' && Object.hasOwn(this, name) ? this[name as 'id'] : this.other(name);
  }
}

export const NO_ATTRIBUTES = new Attributes();
