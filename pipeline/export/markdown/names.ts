// Where a document's file lies. Each path is safe on Linux, macOS and Windows, and in git, whatever the URL holds.

import { unescape as decodePercents } from 'node:querystring';

/** In bytes of UTF-8. With the corpus's own folder, a path should stay within Windows' 260 characters. */
const MOST = { name: 80, path: 160 };
/** `~` is kept for the ending that tells two files apart. macOS refuses unassigned code points. */
const UNSAFE = /[<>:"/\\|?*~\p{C}\p{Zl}\p{Zp}]/gu;
const DEVICE = /^(?=(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$))/i;

function safeName(text: string): string {
  const name = decodePercents(text).normalize('NFC').replace(UNSAFE, '_');
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(MOST.name));
  return name
    .slice(0, read)
    .replace(/^[. ]|[. ]$/g, '_')
    .replace(DEVICE, '_');
}

/** The path of a URL's file, without `.md`. Several URLs may give one. */
export function stemOf(url: string): string {
  const [address, ...route] = url.replace(/^(?:https?:\/\/|file:(?:\.\.\/)*)/, '').split('#');
  const [path, ...query] = address.split('?');
  const steps = [path, ...route].join('/').split('/');
  const last = (steps.pop() as string).replace(/\.(?:md|markdown|x?html?)$/i, '') || 'index';
  const name = safeName([last, ...query].join('?'));
  // A folder must not have the name of a file.
  const folders = steps.filter(Boolean).map((step) => safeName(step).replace(/\.(?=md$)/i, '_'));
  let room = MOST.path - Buffer.byteLength(name);
  const kept = folders.filter((folder) => {
    room -= Buffer.byteLength(folder) + 1;
    return room >= 0;
  });
  return [...kept, name].join('/');
}

/** Stems with the same key are one file where letter case does not count. */
export const keyOf = (stem: string): string => stem.normalize('NFKD').toLowerCase().toUpperCase();

/** The documents that share a key all get a part of their id, so no name depends on which came first. */
export const fileName = (stem: string, id: string, isShared: boolean): string =>
  `${stem}${isShared ? `~${id.slice(0, 12)}` : ''}.md`;
