import { messageOf } from '../corpus/errors.ts';
import type { Content, Converted } from '../corpus/records/content.ts';
import type { RawPage } from '../corpus/records/raw-page.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Convert, OcrSettings } from '../corpus/run/converter.ts';
import { detectFormat, hasExtension } from '../formats/detect.ts';
import type { Format } from '../formats/format.ts';
import { imageFormat } from '../formats/image.ts';
import { source, table } from '../formats/local.ts';
import { shortfallOf } from './check/file.ts';
import type { ChainOptions } from './html/chain.ts';
import { textContent } from './plain.ts';
import { rowContent } from './row.ts';

/** No file or response is in this format: `ingest` cuts a data set into rows. Its Documents are plain text. */
const ROW: Format = {
  name: 'text',
  mediaTypes: ['text/plain'],
  extensions: [],
  read: (bytes, { contentType }) => rowContent(bytes.toString(), contentType),
};

/** Detected anew, since the formats may not be those that the page was stored under. */
export function formatOf({ url, kind, headers, body }: RawPage, formats: readonly Format[]): Format | Failure {
  if (kind === 'image') return imageFormat(body);
  if (kind === 'row') return ROW;
  const local = [source, table].find(({ name }) => name === kind);
  if (local) return formats.find(({ plugin, extensions }) => plugin && hasExtension(url, extensions)) ?? local;
  return detectFormat(url, headers['content-type'], body, formats);
}

/** Makes the forms of the text that a format did not give. What the format says of a document outranks the text. */
async function complete(converted: Converted, url: string, links?: string): Promise<Content> {
  const given: Partial<Content> & { html?: string } = converted;
  if (given.text !== undefined && given.markdown !== undefined) return given as Content;
  const { text, markdown, html, ...stated } = given;
  let content: Content;
  if (markdown !== undefined) content = (await import('./markdown.ts')).markdownContent(markdown, url, links);
  else if (html !== undefined) content = (await import('./converted-html.ts')).convertedHtmlContent(html, url, links);
  else content = textContent(text as string);
  return { ...content, ...Object.fromEntries(Object.entries(stated).filter(([, value]) => value)) };
}

/** Flags a file whose text lacks some of the words that it holds, or whose converter knows of a loss. */
function checked({ held, ...content }: Content & Pick<Converted, 'held'>): Content {
  if (!held) return content;
  const flags = new Set(content.flags);
  const known = content.shortfall ?? (flags.has('partial') ? { cause: 'file' as const } : undefined);
  const shortfall = shortfallOf(content.text, held) ?? known;
  return shortfall ? { ...content, shortfall, flags: [...flags.add('partial')] } : content;
}

export interface ReadOptions extends ChainOptions {
  convert: Convert;
  ocr?: OcrSettings;
}

export async function readContent(page: RawPage, format: Format, options: ReadOptions): Promise<Content | Failure> {
  try {
    const converted = await format.read(page.body, {
      url: page.url,
      contentType: page.headers['content-type'],
      options,
      convert: (converter) => options.convert({ converter, bytes: page.body, ocr: options.ocr }),
    });
    return 'reason' in converted ? converted : checked(await complete(converted, page.url, options.links));
  } catch (error) {
    return { reason: 'unreadable', detail: `the format ${format.name} failed: ${messageOf(error).slice(0, 500)}` };
  }
}
