import { decodeHTMLAttribute } from 'entities/decode';

/** More than any real element has. It keeps a look-up cheap. */
const MAX_OTHERS = 256;

const decoded = (value: string) => (value.includes('&') ? decodeHTMLAttribute(value) : value);

/**
 * An element's attributes, by lower-case name. One without a value is `''`. Those that are asked of every element are
 * fields: objects of one shape are read several times faster than objects with the keys that a page happens to use.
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
  /** Names and values by turns. Most are never read, so they are not decoded until then. */
  private others: string[] | null = null;

  /** Takes the value as written. Of two with one name, the first counts. */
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

  get(name: string): string | undefined {
    return name !== 'others' && Object.hasOwn(this, name) ? this[name as 'id'] : this.other(name);
  }
}

export const NO_ATTRIBUTES = new Attributes();
