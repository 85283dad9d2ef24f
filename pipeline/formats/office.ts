import type { Format } from './format.ts';

const ZIP = 'PK\x03\x04';
/** A compound file, as Microsoft's formats were before 2007, and as its encrypted files still are. */
const COMPOUND = '\xd0\xcf\x11\xe0';
/** What an office program puts first in its archive. */
const FIRST_ENTRY =
  /^.{30}(?:mimetype|\[Content_Types\]|\[trash\]|manifest\.rdf|(?:content|styles|meta|settings)\.xml|(?:Configurations2|Thumbnails|_rels|docProps|customXml|word|xl|ppt|META-INF|OEBPS)[/\\])/is;

/** Graphviz and gettext call their files as Word and PowerPoint once called their templates. */
const SHARED_ENDING = /\.[dp]ot$/i;

/** Whether a body that starts like this is worth downloading to see what it holds. */
export function mayBeOffice(start: Buffer): boolean {
  const text = start.toString('latin1');
  return text.startsWith(COMPOUND) || (text.startsWith(ZIP) && FIRST_ENTRY.test(text));
}

/** Whether the directory at an archive's end lists a file whose path starts like this, in any case and with either slash. */
function lists(path: string): (body: Buffer) => boolean {
  const entry = new RegExp(`PK\x01\x02.{42}${path.replaceAll('/', String.raw`[/\\]`)}`, 'is');
  return (body) => {
    const end = body.lastIndexOf('PK\x05\x06');
    if (end < 0 || end + 22 > body.length) return false;
    // A Zip64 record and its locator, 76 bytes, may stand between the directory and its end.
    return entry.test(body.toString('latin1', Math.max(0, end - body.readUInt32LE(end + 12) - 76), end));
  };
}

/** Given the name as a string in UTF-16, Node 20 never returns from a Buffer that starts at an odd offset. */
const hasStream =
  (name: string): Format['holds'] =>
  (body) =>
    body.toString('latin1', 0, 4) === COMPOUND && body.includes(Buffer.from(`${name}\0`, 'utf16le'));

function office(
  name: string,
  mediaTypes: string[],
  others: string[],
  starts: string[],
  holds?: Format['holds'],
): Format {
  return {
    name,
    mediaTypes,
    extensions: [name, ...others].map((extension) => `.${extension}`),
    signature: new RegExp(`^(?:${starts.join('|')})`),
    holds,
    read: (bytes, { url, convert }) =>
      SHARED_ENDING.test(url) && !mayBeOffice(bytes.subarray(0, 200)) && !bytes.subarray(0, 16).includes('{\\rtf')
        ? { reason: 'unsupported-type', detail: 'no office template, though it is called like one' }
        : convert('office'),
  };
}

/** `kinds` are a document's and its variants' names in their media types, without macros and with them. */
function openXml(name: string, kinds: [string[], string[]], others: string[], folder: string): Format {
  const mediaTypes = [
    ...kinds[0].map((kind) => `application/vnd.openxmlformats-officedocument.${kind}`),
    ...kinds[1].map((kind) => `application/vnd.${kind}.macroenabled.12`),
  ];
  return office(name, mediaTypes, others, [ZIP, COMPOUND], lists(folder));
}

/** Its first file is called `mimetype`, and holds the type uncompressed. */
function openDocument(name: string, kind: string, template: string): Format {
  const type = `application/vnd.oasis.opendocument.${kind}`;
  return office(name, [type, `${type}-template`], [template], [ZIP], (body) => {
    const start = body.toString('latin1', 30, 200);
    // An archive that was packed anew may have it anywhere. It is read as what it is all the same.
    return start.includes(type) || (kind === 'text' && !start.includes('opendocument') && lists('content\\.xml')(body));
  });
}

const SLIDES = ['presentation', 'slideshow', 'template'];

/** A file may have another embedded in it, so those that most often do come first. */
export const OFFICE: readonly Format[] = [
  openXml(
    'docx',
    [
      ['wordprocessingml.document', 'wordprocessingml.template'],
      ['ms-word.document', 'ms-word.template'],
    ],
    ['docm', 'dotx', 'dotm'],
    'word/',
  ),
  office('doc', ['application/msword'], ['dot'], [COMPOUND], hasStream('WordDocument')),
  openXml(
    'pptx',
    [SLIDES.map((kind) => `presentationml.${kind}`), SLIDES.map((kind) => `ms-powerpoint.${kind}`)],
    ['pptm', 'ppsx', 'ppsm', 'potx', 'potm'],
    'ppt/',
  ),
  office('ppt', ['application/vnd.ms-powerpoint'], ['pps', 'pot'], [COMPOUND], hasStream('PowerPoint Document')),
  openXml(
    'xlsx',
    [
      ['spreadsheetml.sheet', 'spreadsheetml.template'],
      ['ms-excel.sheet', 'ms-excel.template'],
    ],
    ['xlsm', 'xltx', 'xltm'],
    'xl/workbook.xml',
  ),
  office('xls', ['application/vnd.ms-excel'], ['xlt'], [COMPOUND], hasStream('Workbook')),
  openDocument('odt', 'text', 'ott'),
  openDocument('odp', 'presentation', 'otp'),
  openDocument('ods', 'spreadsheet', 'ots'),
  office('rtf', ['application/rtf', 'text/rtf'], [], [String.raw`\s*\{\\rtf`]),
  office('epub', ['application/epub+zip'], [], [ZIP], lists('META-INF/container.xml')),
];
