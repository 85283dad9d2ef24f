export interface Refresh {
  seconds: number;
  /** As written. Empty if the page only loads itself again. */
  location: string;
}

/** A Refresh header or meta tag, by the HTML standard's "shared declarative refresh steps". Null if it is invalid. */
export function parseRefresh(content: string): Refresh | null {
  const [time, seconds] = /^\s*(?=[\d.])(\d*)(?:\.[\d.]*)?(?=$|[\s;,])\s*[;,]?\s*/.exec(content) ?? [];
  if (time === undefined) return null;
  const written = content.slice(time.length).replace(/^url\s*=\s*/i, '');
  const location = /^["']/.test(written) ? written.slice(1).split(written[0], 1)[0] : written;
  return { seconds: Number(seconds), location: location.trim() };
}
