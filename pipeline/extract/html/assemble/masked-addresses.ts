// Cloudflare hides whatever looks like an e-mail address, `package@1.2.3` too, until a script of its own restores it.

import type { Element } from '../tree.ts';

const HEX = /^(?:[\da-f]{2})+$/i;

/** The first byte is a key, and each other byte is XORed with it. */
function unmasked(hex: string | undefined): string | null {
  if (!hex || !HEX.test(hex)) return null;
  const bytes = Buffer.from(hex, 'hex');
  return new TextDecoder().decode(bytes.subarray(1).map((byte) => byte ^ bytes[0]));
}

export function unmaskAddress(element: Element): void {
  const { attributes } = element;
  if (attributes.class !== '__cf_email__' && !attributes.href?.includes('/cdn-cgi/')) return;
  const text = unmasked(attributes.other('data-cfemail'));
  if (text !== null && element.last === element.index) element.children = [text];
  if (!attributes.href?.includes('/cdn-cgi/l/email-protection')) return;
  const address = unmasked(attributes.href.split('#')[1]);
  attributes.href = address === null ? undefined : `mailto:${address}`;
}
