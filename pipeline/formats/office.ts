import type { Format } from './format.ts';

const ZIP = 'PK\x03\x04';
/** A compound file, as Microsoft's formats were before 2007, and as its encrypted files still are. */
const COMPOUND = '\xd0\xcf\x11\xe0';
/** What an office program puts first in its archive. */
const FIRST_ENTRY =
  /^.{30}(?:mimetype|\[Content_Types\]|\[trash\]|manifest\.rdf|(?:content|styles|meta|settings)\.xml|(?:Configurations2|Thumbnails|_rels|docProps|customXml|word|xl|ppt|META-INF|OEBPS)\/)/s;

/** Whether a body that starts like this is worth downloading to see what it holds. */
export function mayBeOffice(start: Buffer): boolean {
  const text = start.toString('latin1');
  return text.startsWith(COMPOUND) || (text.startsWith(ZIP) && FIRST_ENTRY.test(text));
}

/** Whether the directory at an archive's end lists a file whose path starts like this. */
function lists(path: string): (body: Buffer) => boolean {
  const entry = new RegExp(`PK\x01\x02.{42}${path}`, 's');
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
    read: (_, { convert }) => convert('office'),
  };
}

function openXml(name: string, type: string, withMacros: string, others: string[], folder: string): Format {
  const mediaTypes = [
    `application/vnd.openxmlformats-officedocument.${type}`,
    `application/vnd.${withMacros}.macroenabled.12`,
  ];
  return office(name, mediaTypes, others, [ZIP, COMPOUND], lists(folder));
}

/** Its first file is called `mimetype`, and holds the type uncompressed. */
function openDocument(name: string, kind: string): Format {
  const type = `application/vnd.oasis.opendocument.${kind}`;
  return office(name, [type], [], [ZIP], (body) => {
    const start = body.toString('latin1', 30, 200);
    // An archive that was packed anew may have it anywhere. It is read as what it is all the same.
    return start.includes(type) || (kind === 'text' && !start.includes('opendocument') && lists('content\\.xml')(body));
  });
}

/** A file may have another embedded in it, so those that most often do come first. */
export const OFFICE: readonly Format[] = [
  openXml('docx', 'wordprocessingml.document', 'ms-word.document', ['docm'], 'word/'),
  office('doc', ['application/msword'], [], [COMPOUND], hasStream('WordDocument')),
  openXml('pptx', 'presentationml.presentation', 'ms-powerpoint.presentation', ['pptm', 'ppsx'], 'ppt/'),
  office('ppt', ['application/vnd.ms-powerpoint'], ['pps'], [COMPOUND], hasStream('PowerPoint Document')),
  openXml('xlsx', 'spreadsheetml.sheet', 'ms-excel.sheet', ['xlsm'], 'xl/workbook.xml'),
  office('xls', ['application/vnd.ms-excel'], [], [COMPOUND], hasStream('Workbook')),
  openDocument('odt', 'text'),
  openDocument('odp', 'presentation'),
  openDocument('ods', 'spreadsheet'),
  office('rtf', ['application/rtf', 'text/rtf'], [], [String.raw`\s*\{\\rtf`]),
  office('epub', ['application/epub+zip'], [], [ZIP], lists('META-INF/container.xml')),
];
