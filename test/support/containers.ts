import { buffer } from 'node:stream/consumers';
import CFB from 'cfb';
import yazl from 'yazl';
import { at, pdf, wrapped } from './pdf.ts';
import { prose } from './text.ts';

/** `files` has each one's content by its name. yazl refuses `..`, so `@@` is written and then replaced. */
export async function zip(files, { compress = true } = {}) {
  const archive = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files))
    archive.addBuffer(Buffer.from(content), name.replaceAll('../', '@@/'), { compress });
  archive.end();
  const bytes = await buffer(archive.outputStream);
  const hasDots = Object.keys(files).some((name) => name.includes('../'));
  return hasDots ? Buffer.from(bytes.toString('latin1').replaceAll('@@/', '../'), 'latin1') : bytes;
}

/** A message that says `prose(name)`. `files` are `[name, content, type]`. */
export function eml(name, files = [], { text = prose(name), id = name } = {}) {
  const boundary = `--${Buffer.from(name).toString('hex')}`;
  const parts = files.map(
    ([file, content, type = 'application/octet-stream']) =>
      `${boundary}\nContent-Type: ${type}\nContent-Disposition: attachment; filename="${file}"\n` +
      `Content-Transfer-Encoding: base64\n\n${Buffer.from(content).toString('base64').replace(/.{76}/g, '$&\n')}\n`,
  );
  return (
    `From: =?utf-8?Q?Zo=C3=AB_Miller?= <zoe@example.org>\nSubject: About ${name}\nMessage-ID: <${id}@example.org>\n` +
    `Date: Tue, 5 Mar 2024 23:30:00 -0800\nContent-Type: multipart/mixed; boundary="${boundary.slice(2)}"\n\n` +
    `${boundary}\nContent-Type: text/plain; charset=utf-8\n\n${text}\n${parts.join('')}${boundary}--\n`
  );
}

export const mbox = (messages) =>
  messages.map((text) => `From zoe@example.org Tue Mar  5 23:30:00 2024\n${text}\n`).join('');

/** An Outlook message. `texts` are properties by their tag: a string in UTF-16, or a Buffer in `codePage`. */
export function msg(texts, files = [], codePage = 1252) {
  const file = CFB.utils.cfb_new();
  const add = (path, content) => CFB.utils.cfb_add(file, `/${path}`, content);
  const properties = Buffer.alloc(48);
  properties.writeUInt32LE(0x3ffd0003, 32);
  properties.writeUInt32LE(codePage, 40);
  add('__properties_version1.0', properties);
  for (const [tag, text] of Object.entries(texts)) {
    if (typeof text === 'string') add(`__substg1.0_${tag}001F`, Buffer.from(text, 'utf16le'));
    else add(`__substg1.0_${tag}001E`, text);
  }
  for (const [number, [name, content]] of files.entries()) {
    const folder = `__attach_version1.0_#0000000${number}`;
    add(`${folder}/__substg1.0_3707001F`, Buffer.from(name, 'utf16le'));
    add(`${folder}/__substg1.0_37010102`, Buffer.from(content));
  }
  return Buffer.from(CFB.write(file, { type: 'buffer' }));
}

/** A PDF that says `prose(name)`. `files` are `[name, text]`, and `pinned` is one such on its page. */
export function portfolio(name, files = [], pinned = null) {
  const extend = (add, stream) => {
    const specOf = ([file, text]) =>
      add(`<< /Type /Filespec /F (${file}) /EF << /F ${add(stream(text, '/Type /EmbeddedFile'))} >> >>`);
    const specs = files.map(specOf);
    const names = files.map(([file], number) => `(${file}) ${specs[number]}`).join(' ');
    if (pinned) options.page = `/Annots [<< /Subtype /FileAttachment /Rect [9 9 20 20] /FS ${specOf(pinned)} >>]`;
    return {
      catalog: specs.length ? `/Names << /EmbeddedFiles << /Names [${names}] >> >> /AF [${specs.join(' ')}]` : '',
    };
  };
  const options = { extend, page: '' };
  const pages = [at(100, wrapped(prose(name), 90))];
  // The first call finds the page's entry.
  pdf(pages, options);
  return pdf(pages, options);
}
