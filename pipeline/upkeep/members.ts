// What `forget` and `why` must know of containers: zip archives, mailboxes, data sets, and documents with attachments.

import { counted } from '../corpus/counted.ts';
import { blankPage } from '../crawl/state/lifecycle.ts';
import type { PageRow } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';

/** The pages that the file at a URL holds, at any depth. */
export async function membersOf(state: State, url: string, limit?: number): Promise<PageRow[]> {
  if (!url.startsWith('file:') || url.includes('?')) return [];
  const members = state.db.selectFrom('pages').selectAll().where(state.heldBy(url)).orderBy('url');
  return (limit ? members.limit(limit) : members).execute();
}

/** An archive is no page, until one is needed to remember that it is forgotten. */
export async function containerAmong(state: State, urls: string[]): Promise<PageRow | undefined> {
  for (const url of urls) {
    const [member] = await membersOf(state, url, 1);
    if (member) return { ...blankPage(url, member.host, member.seed), source: member.source };
  }
}

export async function describeContainer(state: State, urls: string[]): Promise<string | null> {
  for (const url of urls) {
    const [first] = await membersOf(state, url, 1);
    if (first) return `it holds ${counted(await state.countPages(state.heldBy(url)), 'page')}, such as ${first.url}`;
  }
  return null;
}

/** The documents to which some pages are attached, at any depth. */
export async function carriersOf(state: State, pages: PageRow[]): Promise<PageRow[]> {
  const urls = new Set<string>();
  for (const { url, source } of pages) {
    if (source === null || url === source) continue;
    urls.add(source);
    if (!url.startsWith(`${source}/`)) continue;
    for (let end = url.lastIndexOf('/'); end > source.length; end = url.lastIndexOf('/', end - 1))
      urls.add(url.slice(0, end));
  }
  return [...(await state.get('pages', urls)).values()];
}
