import { posix } from 'node:path';
import { fileUrl } from '../../corpus/files/layout.ts';
import { sha256 } from '../../corpus/records/document.ts';

const MAX_NAME = 400;

function shortened(name: string): string {
  return name.length > MAX_NAME ? `${sha256(name).slice(0, 16)}-${name.slice(-MAX_NAME / 2)}` : name;
}

/**
 * Gives the members of a container their addresses, which are those that they would have if it were a folder. The
 * second of one name gets a number: `scan (2).pdf`. Document ids hash these, so they are fixed for ever.
 */
export function addressesIn(container: string): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    if (name === '') return container;
    const escaped = fileUrl(shortened(name).toWellFormed()).slice('file:'.length);
    const first = escaped.replace(/(?<=^|\/)\.\.(?=\/|$)/g, '%2E%2E');
    const extension = /(?:\.\w+\.(?:gz|zstd?))$/i.exec(first)?.[0] ?? posix.extname(first);
    let [path, count] = [first, counts.get(first) ?? 1];
    while (counts.has(path)) path = `${first.slice(0, first.length - extension.length)} (${++count})${extension}`;
    counts.set(path, 1).set(first, count);
    return `${container}/${path}`;
  };
}
