import { readFile } from 'node:fs/promises';
import { detectFormat, hasExtension, storedKind } from '../formats/detect.ts';
import type { FormatTraits } from '../formats/format.ts';
import { IMAGES, imageFormat, UNREAD_IMAGE } from '../formats/image.ts';
import { firstBytes } from '../rows/bytes.ts';
import { tooLarge } from '../web/client/content-encoding.ts';
import { containerOf, holdsFiles, readableFiles } from './containers.ts';
import { storedText } from './encoding.ts';
import type { ContainerReader, IngestRules, Item, SourceFile } from './item.ts';
import { unclaimedFile } from './unclaimed.ts';

const START_BYTES = 4096;

/** The type under which a file is stored. A built-in format's comes first, as it holds without any plug-in. */
export function typeByName(url: string, formats: readonly FormatTraits[]): string | undefined {
  const format = formats.findLast(({ extensions }) => hasExtension(url, extensions));
  return format && (format.mediaTypes[0] ?? 'application/octet-stream');
}

/** Whether a plug-in reads a file as one document that would otherwise give many. */
export function shadowsContainer(url: string, formats: readonly FormatTraits[]): boolean {
  return (containerOf(url) !== undefined || holdsFiles(url)) && typeByName(url, formats) !== undefined;
}

/** The document that a file is, given the type that its name stands for. */
export function documentIn(
  url: string,
  body: Buffer,
  type: string,
  rules: IngestRules,
): Exclude<Item, { target: string }> {
  const kind = storedKind(url, type, body, rules.formats);
  if (typeof kind !== 'string') {
    const image = imageFormat(body);
    if ('reason' in image) return { url, failure: type.startsWith('image/') ? image : kind };
    if (!rules.readsImages) return { url, failure: UNREAD_IMAGE };
    return { url, kind: image.name, headers: { 'content-type': image.mediaTypes[0] }, body, status: null };
  }
  const { isText } = detectFormat(url, type, body, rules.formats) as FormatTraits;
  if (isText) return storedText(url, kind, type, body, rules.encoding);
  return { url, kind, headers: { 'content-type': type }, body, status: null };
}

/** A file over `--max-bytes` is refused, unless it is an office file that fits without its videos and pictures. */
export async function oversized(
  { path, url }: Omit<SourceFile, 'size'>,
  type: string,
  rules: IngestRules,
): Promise<ReturnType<typeof documentIn>> {
  const body = await (await import('../extract/office/without-media.ts')).withoutMedia(path, rules.maxBytes);
  return body ? documentIn(url, body, type, rules) : { url, failure: tooLarge(rules.maxBytes) };
}

/** The document that a file is by its content alone, as one in JSON may be. Null if it is none. */
async function dialectIn({ path, url, size }: SourceFile, rules: IngestRules): Promise<Item | null> {
  if (containerOf(url) && !hasExtension(url, ['.json'])) return null;
  const start = await firstBytes(path, START_BYTES).catch(() => null);
  const likely = rules.formats.filter(({ dialect }) => start && dialect?.mayStart(start));
  if (!start || likely.length === 0) return null;
  const body = size > rules.maxBytes ? await firstBytes(path, rules.maxBytes) : await readFile(path);
  const format = likely.find(({ dialect }) => dialect?.holds(body));
  if (!format) return null;
  if (size > rules.maxBytes) return { url, failure: tooLarge(rules.maxBytes) };
  return documentIn(url, body, format.mediaTypes[0], rules);
}

/** The pages in a file. Its name says how to read it, unless its content does. */
export async function* readItems(file: SourceFile, rules: IngestRules): ReturnType<ContainerReader> {
  const { url } = file;
  const type = typeByName(url, rules.readsImages ? [...IMAGES, ...rules.formats] : rules.formats);
  const container = containerOf(url);
  const dialect = type ? null : await dialectIn(file, rules);
  if (dialect) yield dialect;
  else if (type && file.size > rules.maxBytes) yield await oversized(file, type, rules);
  else if (type) yield documentIn(url, await readFile(file.path), type, rules);
  else if (typeByName(url, IMAGES)) yield { url, failure: UNREAD_IMAGE };
  else {
    const found = await unclaimedFile(file, rules, (body) => documentIn(url, body, 'application/octet-stream', rules));
    if (found) yield found;
    else if (container) yield* (await container())(file, rules);
    else yield { url, failure: { reason: 'unsupported-type', detail: `not ${readableFiles(rules.formats)}` } };
  }
}
