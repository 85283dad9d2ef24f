import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import { ROOT } from '../../support/corpus.ts';
import { extract } from '../pages.ts';

export const fixture = (name) => readFileSync(join(ROOT, 'fixtures/office', name));

/** Nothing but its bytes says what the file is. */
export const read = (body) => extract('office', body, { headers: { 'content-type': 'application/octet-stream' } });
export const markdownOf = async (body) => (await read(await body)).document.markdown;

export function zip(files) {
  const archive = new ZipFile();
  for (const [path, content] of Object.entries(files))
    archive.addBuffer(Buffer.from(content), path, { compress: path !== 'mimetype' });
  archive.end();
  return buffer(archive.outputStream);
}

const RELATIONSHIP = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const relationships = (targets) =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${Object.entries(targets)
    .map(([type, target]) => `<Relationship Id="${type}" Type="${RELATIONSHIP}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;
const openXml = (main, parts) =>
  zip({ '[Content_Types].xml': '<Types/>', '_rels/.rels': relationships({ officeDocument: main }), ...parts });

export const docx = (body) =>
  openXml('word/document.xml', {
    'word/document.xml': `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
      xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"><w:body>${body}</w:body></w:document>`,
  });

/** Cell style N has the Nth of `formats`, each a built-in one's id or a pattern. */
export const xlsx = (rows, { formats = [], properties = '', strings = '' } = {}) =>
  openXml('xl/workbook.xml', {
    'xl/workbook.xml': `<workbook xmlns:r="${RELATIONSHIP}">${properties}<sheets><sheet name="Fees" r:id="worksheet"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships({
      worksheet: '/xl/sheet.xml',
      styles: 'styles.xml',
      sharedStrings: 'strings.xml',
    }),
    'xl/strings.xml': `<sst>${strings}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts>${formats.map((code, n) => `<numFmt numFmtId="${200 + n}" formatCode='${code}'/>`).join('')}</numFmts>
      <cellXfs>${formats.map((code, n) => `<xf numFmtId="${typeof code === 'number' ? code : 200 + n}"/>`).join('')}</cellXfs></styleSheet>`,
    'xl/sheet.xml': `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
  });

export const epub = (chapters, { metadata = '', files = {} } = {}) =>
  zip({
    mimetype: 'application/epub+zip',
    'META-INF/container.xml': '<container><rootfiles><rootfile full-path="book/content.opf"/></rootfiles></container>',
    'book/content.opf': `<package><metadata>${metadata}</metadata>
      <manifest>${chapters
        .map((_, n) => `<item id="c${n}" href="part%20${n}.xhtml" media-type="application/xhtml+xml"/>`)
        .toReversed()
        .join('')}</manifest>
      <spine>${chapters.map((_, n) => `<itemref idref="c${n}"/>`).join('')}</spine></package>`,
    ...Object.fromEntries(
      chapters.map((body, n) => [`book/part ${n}.xhtml`, `<html><head><title/></head><body>${body}</body></html>`]),
    ),
    ...files,
  });

export const shape = (text, { y, holder = '', link = '' } = {}) =>
  `<p:sp><p:nvSpPr><p:cNvPr id="2" name="">${link}</p:cNvPr><p:nvPr>${holder}</p:nvPr></p:nvSpPr>
  <p:spPr>${y === undefined ? '' : `<a:xfrm><a:off x="0" y="${y}"/><a:ext cx="900" cy="100"/></a:xfrm>`}</p:spPr>
  <p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`;

/** One slide. `parts` are those that it refers to, by their types, and `files` any others. */
export function pptx(shapes, parts = {}, files = {}) {
  const schemas = 'http://schemas.openxmlformats.org';
  const spaces = `xmlns:p="${schemas}/presentationml/2006/main" xmlns:a="${schemas}/drawingml/2006/main" xmlns:r="${RELATIONSHIP}"`;
  const own = Object.entries(parts);
  return openXml('ppt/presentation.xml', {
    'ppt/presentation.xml': `<p:presentation ${spaces}><p:sldIdLst><p:sldId id="256" r:id="slide"/></p:sldIdLst></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relationships({ slide: 'slide.xml' }),
    'ppt/slide.xml': `<p:sld ${spaces}><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:sld>`,
    'ppt/_rels/slide.xml.rels': relationships({
      hyperlink: 'https://example.com/more" TargetMode="External',
      ...Object.fromEntries(own.map(([type]) => [type, `${type}.xml`])),
    }),
    ...Object.fromEntries(own.map(([type, xml]) => [`ppt/${type}.xml`, xml])),
    ...files,
  });
}

export function odt(body, kind = 'text', styles = '') {
  const spaces = Object.entries({
    office: 'office',
    text: 'text',
    style: 'style',
    draw: 'drawing',
    presentation: 'presentation',
  }).map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`);
  return zip({
    mimetype: `application/vnd.oasis.opendocument.${kind}`,
    'content.xml': `<office:document-content ${spaces.join(' ')}><office:automatic-styles>${styles}</office:automatic-styles><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
  });
}
