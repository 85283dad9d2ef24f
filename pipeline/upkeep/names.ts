import { fileUrl, type Layout, storedPath } from '../corpus/files/layout.ts';
import { publishedUrl } from '../corpus/urls/credentials.ts';
import { parseTypedUrl } from '../corpus/urls/normalize.ts';

/** The URLs that a person may mean by what they typed, likeliest first: a stored URL, a web address or a local path. */
export function spellingsOf(layout: Layout, typed: string): string[] {
  const web = parseTypedUrl(typed);
  const plain = web && !/^\W*https:/i.test(typed) ? web.replace(/^https:/, 'http:') : null;
  const addresses = [typed, web, plain].filter((url) => url !== null);
  const urlOf = (path: string): string => fileUrl(storedPath(layout, path.replace(/^file:/, '')));
  // A row is its file's path with a query.
  const [, file, query] = /^(.+?)(\?\w+=.*)$/s.exec(typed) ?? [];
  return [...new Set([...addresses.map(publishedUrl), urlOf(typed), ...(file ? [urlOf(file) + query] : [])])];
}
