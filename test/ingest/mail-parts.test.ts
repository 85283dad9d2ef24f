import CFB from 'cfb';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseEml } from '../../pipeline/extract/mail/eml.ts';
import { msg, zip } from '../support/containers.ts';
import { workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

const multipart = (kind, ...parts) =>
  Buffer.from(
    `Subject: Oats\nMIME-Version: 1.0\nContent-Type: multipart/${kind}; boundary=B\n\n${parts.map((part) => `--B\nContent-Type: ${part}\n`).join('')}--B--\n`,
    'latin1',
  );

/** The Markdown of each document, by its path. */
async function ingested(name, bytes, options = {}) {
  const space = workspace();
  await space.ingest(space.write(name, bytes), { minLength: 0, ...options });
  return Object.fromEntries(space.documents().map(({ url, markdown }) => [decodeURI(url.slice(5)), markdown]));
}

test.each([
  ['<style>p { color: red }</style><img src="cid:x">', prose('plain'), prose('plain')],
  ['<img src="cid:x"><p>Unsubscribe</p>', prose('plain'), `Unsubscribe\n\n${prose('plain')}`],
  ['<p><b>Sold</b></p>', 'This message needs a program that shows HTML.', '**Sold**'],
])('the plain text is read where the HTML lacks it: %s', async (html, plain, body) => {
  const mail = multipart('alternative', `text/plain\n\n${plain}`, `text/html\n\n${html}`);
  expect(await ingested('a.eml', mail)).toEqual({ 'a.eml': `# Oats\n\n${body}` });
});

test('an attachment is read in its charset, and a named text is one though it is inline', async () => {
  const part = (type, charset, name, text) =>
    `text/${type}; charset=${charset}\nContent-Disposition: inline; filename=${name}\n\n${text}`;
  const mail = multipart(
    'mixed',
    part('plain', 'iso-8859-1', 'a.txt', 'M\xfcller'),
    'text/plain\n\nSee these.',
    part('csv', 'windows-1251', 'b.csv', 'name,sacks\n\xcc\xe8\xf0,3'),
    part('plain', 'iso-2022-jp', 'c.txt', '\x1b$BF|K\\\x1b(B'),
    part('plain', 'iso-8859-1', 'd.txt', 'Gr\xc3\xbcn'),
  );
  expect(await ingested('a.eml', mail)).toEqual({
    'a.eml': '# Oats\n\nSee these.',
    'a.eml/a.txt': 'Müller',
    'a.eml/b.csv': expect.stringContaining('| Мир'),
    'a.eml/c.txt': '日本',
    'a.eml/d.txt': 'Grün',
  });
});

test('a body with a name stays the body', async () => {
  const mail = multipart('mixed', 'text/plain; name=msg.txt\n\nHello.', 'text/plain; name=b.txt\n\nRye.');
  expect(await ingested('a.eml', mail)).toEqual({ 'a.eml': '# Oats\n\nHello.', 'a.eml/b.txt': 'Rye.' });
});

test('attachments come out whole and in their charsets, however the parts are nested and written', async () => {
  const quoted = '--Bx\nContent-Type: text/plain; name=no.txt; charset=koi8-r\n\n--';
  const forwarded = `Subject: In\nContent-Type: multipart/mixed; boundary=In\n\n--In\n${quoted.slice(5)}\n--In--`;
  const kinds = [
    ['Content-Type: text/plain;\n\tcharset="windows-1251"; name=a.txt\n\n\xcc\xe8\xf0', 'a.txt', '\ufeffМир'],
    ["content-type: TEXT/PLAIN\nContent-Disposition: inline;\n filename*=utf-8''%C3%A0.txt\n\nRye", 'à.txt', 'Rye'],
    ['Content-Disposition: inline; filename=voil\xc3\xa0\n\nRye', 'voilà', 'Rye'],
    [
      'Content-Description: Sacks\nContent-Type: text/csv; charset=koi8-r (old)\nContent-Transfer-Encoding: base64\n\n7cnS',
      '',
      '\ufeffМир',
    ],
    [`Content-Type: text/plain; name=q.txt\n\n${quoted}`, 'q.txt', quoted],
    [`Content-Type: message/rfc822\n\n${forwarded}`, '', forwarded],
  ];
  const tree = fc.letrec((tie) => ({
    parts: fc.array(fc.oneof({ maxDepth: 3 }, fc.nat(kinds.length - 1), tie('parts')), { minLength: 1, maxLength: 3 }),
  })).parts;
  const written = (part, boundary) =>
    Array.isArray(part)
      ? `Content-Type: multipart/mixed;\n boundary="${boundary}"\n\nA preamble\n${part.map((own) => `--${boundary} \n${written(own, `${boundary}-1`)}\n`).join('')}--${boundary}--`
      : (kinds[part]?.[0] ?? '\nHello.');
  const property = fc.asyncProperty(tree, fc.constantFrom('\n', '\r\n'), async (parts, end) => {
    const mail = await parseEml(
      Buffer.from(written([...parts, 'body'], 'B').replaceAll('\n', end), 'latin1'),
      'attached',
    );
    expect(mail.body.trim()).toBe('Hello.');
    expect(
      mail.attachments.map(({ name, bytes }) => [name, Buffer.from(bytes).toString().replaceAll(end, '\n')]),
    ).toEqual(parts.flat(9).map((kind) => kinds[kind].slice(1)));
  });
  await fc.assert(property, { seed: 7, numRuns: 100 });
});

test('frames are read in their places, once, with their own links', async () => {
  const saved = multipart(
    'related',
    `text/html\nContent-Location: https://a.example/p\n\n<main><p>${prose('a')}</p><iframe src="cid:f"></iframe><p>${prose('d')}</p></main>`,
    `text/html\nContent-ID: <f>\nContent-Location: https://b.example/x/\n\n<html><head><title>No</title></head><body><p>${prose('b')} <a href="y">Rye</a></p><iframe src="in"></iframe></body></html>`,
    `text/html\nContent-Location: https://b.example/x/in\n\n<p>${prose('c')}</p><iframe src="cid:f"></iframe>`,
  );
  expect((await ingested('a.mhtml', saved))['a.mhtml']).toBe(
    [prose('a'), `${prose('b')} [Rye](https://b.example/x/y)`, prose('c'), prose('d')].join('\n\n'),
  );
});

test.each([
  String.raw`{\rtf1\ansi\ansicpg1252 Gr\'fcn {\b oats}\par}`,
  String.raw`{\rtf1\ansi\ansicpg1252\fromhtml1 {\*\htmltag64 <p>}Gr\'fcn {\*\htmltag84 <b>}\htmlrtf {\b \htmlrtf0 oats\htmlrtf }\par\htmlrtf0 {\*\htmltag72 </p>}}`,
])('an Outlook message is read from its compressed RTF: %s', async (rtf) => {
  // Each control byte of 0 announces eight literal bytes.
  const data = Buffer.from(rtf.replace(/.{1,8}/g, '\0$&'));
  const head = Buffer.alloc(16);
  head.writeUInt32LE(data.length + 12);
  head.writeUInt32LE(rtf.length, 4);
  head.write('LZFu', 8);
  const file = CFB.read(msg({ '0037': 'Oats' }), { type: 'buffer' });
  CFB.utils.cfb_add(file, '/__substg1.0_10090102', Buffer.concat([head, data]));
  expect(await ingested('a.msg', CFB.write(file, { type: 'buffer' }))).toEqual({ 'a.msg': '# Oats\n\nGrün **oats**' });
});

test('names in a zip archive follow --encoding, and without it get a notice and no false folder', async () => {
  const packed = await zip({ 'QQQQ.txt': 'Rye.' });
  const archive = Buffer.from(packed.toString('latin1').replaceAll('QQQQ', '\x95\\\x8e\xa6'), 'latin1');
  expect(await ingested('a.zip', archive, { encoding: 'shift_jis' })).toEqual({ 'a.zip/表示.txt': 'Rye.' });
  expect(await ingested('a.zip', archive)).toEqual({ 'a.zip/ò_Äª.txt': 'Rye.' });
  const { zipMembers } = await import('../../pipeline/ingest/members/zip.ts');
  const codes = [];
  const file = { path: workspace().write('a.zip', archive), url: 'file:a.zip', size: archive.length };
  for await (const _ of zipMembers(file, { entries: 9, bytes: 99 }, { warn: (code) => codes.push(code) }));
  expect(codes).toEqual(['names-guessed']);
});
