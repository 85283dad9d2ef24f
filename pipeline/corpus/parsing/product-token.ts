const BROWSER_PRODUCTS = /^(mozilla|applewebkit|chrome|headlesschrome|safari|gecko|firefox|version|mobile|edg)$/;

export function leadingToken(value: string): string {
  return /^(\*(?!\S)|[\w.-]*)/.exec(value.toLowerCase())?.[0] ?? '';
}

/** The name that robots.txt knows a crawler by, also when its User-Agent header poses as a browser's. */
export function productToken(userAgent: string): string {
  const header = userAgent.trim();
  const first = leadingToken(header);
  if (first !== 'mozilla') return first;
  const compatible = /compatible;\s*([\w.-]+)/i.exec(header)?.[1];
  if (compatible) return compatible.toLowerCase();
  const products = header.replace(/\([^)]*\)/g, ' ').split(/\s+/);
  return products.map(leadingToken).find((name) => name && !BROWSER_PRODUCTS.test(name)) ?? first;
}
