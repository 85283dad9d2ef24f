import CFB from 'cfb';
import { messageOf } from '../../corpus/errors.ts';
import type { Converted } from '../../corpus/records/content.ts';
import type { Converter } from '../../corpus/run/converter.ts';
import { tally } from '../check/file.ts';
import { childrenOf, localName, parseXml } from '../xml.ts';
import { anydocHtml } from './anydoc.ts';
import { readEpub } from './epub.ts';
import { heldInOpenDocument, heldInOpenXml } from './held.ts';
import { mendDoc } from './mend/doc.ts';
import { mendBody, mendSpans } from './mend/open-document.ts';
import { mendDocx, mendPptx } from './mend/open-xml.ts';
import { mendPpt } from './mend/ppt.ts';
import { mendRtf } from './mend/rtf.ts';
import { ENCRYPTED, Package, Refusal } from './package.ts';
import { dublinCore, type Properties, rtfInfo, summaryInformation } from './properties.ts';
import { workbookContent } from './sheets/html.ts';
import { readOds } from './sheets/ods.ts';
import { readXls } from './sheets/xls.ts';
import { readXlsx } from './sheets/xlsx.ts';

async function readOpenXml(file: Package): Promise<Converted> {
  const main = file.find('', 'officeDocument');
  const root = localName(childrenOf(parseXml(file.required(main).slice(0, 10_000)))[0]?.name ?? '');
  const properties = dublinCore(file.text(file.find('', 'core-properties')));
  if (root === 'workbook') return { ...properties, ...workbookContent(readXlsx(file, main)) };
  const parts = (root === 'presentation' ? mendPptx : mendDocx)(file, main);
  const held = tally(parts.map((path) => heldInOpenXml(file.text(path))).join(' '));
  return {
    ...properties,
    held,
    html: await anydocHtml(await file.zipped(), root === 'presentation' ? 'pptx' : 'docx'),
  };
}

async function readOpenDocument(file: Package): Promise<Converted> {
  if (file.text('META-INF/manifest.xml').includes('encryption-data')) throw new Refusal('unreadable', ENCRYPTED);
  const [, body] = /<office:body>\s*<office:(\w+)/.exec(file.required('content.xml')) ?? [];
  const properties = dublinCore(file.text('meta.xml'), true);
  mendSpans(file);
  if (body === 'spreadsheet')
    return { ...properties, ...workbookContent(readOds(file.text('content.xml'), file.text('styles.xml'))) };
  mendBody(file, body === 'presentation');
  const held = tally(heldInOpenDocument(file.text('content.xml')));
  return { ...properties, held, html: await anydocHtml(await file.zipped(), body === 'presentation' ? 'odp' : 'odt') };
}

function parseCompoundFile(bytes: Buffer): CFB.CFB$Container {
  try {
    return CFB.parse(bytes);
  } catch (cause) {
    throw new Error('it is cut off, or its directory is damaged', { cause });
  }
}

/** Microsoft's files before 2007, and its encrypted ones since, are small file systems. */
async function readCompoundFile(bytes: Buffer): Promise<Converted> {
  const compound = parseCompoundFile(bytes);
  const stream = (name: string): Buffer | undefined => {
    const entry = CFB.find(compound, `/${name}`);
    return entry ? Buffer.from(entry.content) : undefined;
  };
  if (stream('EncryptedPackage')) throw new Refusal('unreadable', ENCRYPTED);
  let properties: Properties = {};
  try {
    properties = summaryInformation(stream('\u0005SummaryInformation') as Buffer);
  } catch {
    // The text is of use without them.
  }
  const workbook = stream('Workbook');
  if (workbook) return { ...properties, ...workbookContent(readXls(workbook)) };
  const [name, format] = stream('WordDocument') ? ['WordDocument', 'doc'] : ['PowerPoint Document', 'ppt'];
  const text = stream(name);
  // Excel 95 has another stream, and anydoc calls every workbook xlsx.
  if (!text) return { ...properties, html: await anydocHtml(bytes, 'xlsx') };
  const { streams, held, asides, restore } = format === 'doc' ? mendDoc(text, stream) : mendPpt(text);
  for (const [own, content] of Object.entries(streams)) CFB.utils.cfb_add(compound, `/${own}`, content);
  const written: Buffer = CFB.write(compound, { type: 'buffer' });
  // cfb marks every sector that its allocation table could list as used, and anydoc wants to find them all.
  const mended = Buffer.concat([written], 512 * (1 + 128 * written.readUInt32LE(44)));
  return { ...properties, held: tally(held), html: restore(await anydocHtml(mended, format, asides)) };
}

async function readRtf(bytes: Buffer): Promise<Converted> {
  const { mended, held } = mendRtf(bytes);
  return { ...(await rtfInfo(bytes)), held: tally(held), html: await anydocHtml(mended, 'rtf') };
}

async function read(bytes: Buffer): Promise<Converted> {
  const start = bytes.toString('latin1', 0, 16);
  if (start.includes('{\\rtf')) return readRtf(bytes);
  if (start.startsWith('\xd0\xcf\x11\xe0')) return readCompoundFile(bytes);
  if (bytes.length > 0 && !start.startsWith('PK') && !bytes.subarray(0, 1024).includes(0))
    throw new Refusal('unreadable', 'text, such as CSV or XML, under the name or type of an office file');
  if (!start.startsWith('PK')) throw new Error(bytes.length === 0 ? 'it is empty' : 'it does not start as one does');
  const file = await Package.open(bytes);
  if (file.has('META-INF/container.xml')) return readEpub(file);
  return file.has('[Content_Types].xml') ? readOpenXml(file) : readOpenDocument(file);
}

/** The bytes decide how a file is read, whatever it is called. */
export const convert: Converter = ({ bytes }) =>
  read(bytes).catch((error) =>
    error instanceof Refusal
      ? error.failure
      : { reason: 'unreadable', detail: `broken office file: ${messageOf(error).slice(0, 500)}` },
  );
