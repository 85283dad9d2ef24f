import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync, inflateSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mayHaveAttachments } from '../../pipeline/formats/pdf.ts';
import { splitMessages } from '../../pipeline/ingest/members/mbox.ts';
import { addressesIn } from '../../pipeline/ingest/members/names.ts';
import { filesWith } from '../nightly/support.ts';
import { eml, mbox, msg, portfolio, zip } from '../support/containers.ts';
import { workspace } from '../support/corpus.ts';
import { check, soup } from '../support/property.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { capture, warcRecord } from '../support/warc.ts';

const urls = (space) =>
  space
    .documents()
    .map(({ url }) => url)
    .sort();
const reasons = (space) => Object.fromEntries(space.drops().map(({ url, reason }) => [url, reason]));
const documentAt = (space, url) => space.documents().find((document) => document.url === url);
const rows = (...list) => list.map((row) => JSON.stringify(row)).join('\n');
const raw = ({ corpus }) =>
  readdirSync(join(corpus, 'raw'))
    .filter((name) => name.endsWith('.warc.gz'))
    .map((name) => gunzipSync(readFileSync(join(corpus, 'raw', name))).toString('latin1'))
    .join('');
/** What the streams of the stored PDFs hold. */
const streams = (space) =>
  [...raw(space).matchAll(/FlateDecode.*?stream\r?\n(.*?)endstream/gs)]
    .map(([, data]) => inflateSync(Buffer.from(data, 'latin1')))
    .join('');

test('an e-mail has its subject, sender and day, and each attachment is a document or is listed', async () => {
  const space = workspace();
  const files = [
    ['notes.txt', prose('first')],
    ['notes.txt', prose('second')],
    ['', eml('forwarded', [['../deep.txt', prose('deep')]]), 'message/rfc822'],
    ['tool.exe', 'MZ\0\0'],
  ];
  await space.ingest([space.write('a.eml', eml('sacks', files)), space.write('b.eml', eml('plain'))]);
  const common = { author: 'Zoë Miller', published: '2024-03-05', content_type: 'message/rfc822' };
  expect(documentAt(space, 'file:a.eml')).toMatchObject({
    ...common,
    title: 'About sacks',
    markdown: `# About sacks\n\n${prose('sacks')}`,
  });
  expect(documentAt(space, 'file:a.eml').quality_flags).not.toContain('partial');
  expect(documentAt(space, 'file:b.eml')).toMatchObject({ ...common, title: 'About plain' });
  expect(documentAt(space, 'file:a.eml/notes (2).txt').text).toBe(prose('second'));
  expect(documentAt(space, 'file:a.eml/attachment.eml/.._deep.txt').text).toBe(prose('deep'));
  expect(reasons(space)).toEqual({ 'file:a.eml/tool.exe': 'unsupported-type' });
});

test('HTML in windows-1252, and Outlook messages in UTF-16 and in a code page', async () => {
  const space = workspace();
  const head = 'From: a@example.org\nSubject: R&D <new>\nContent-Type: text/html; charset=windows-1252\n\n';
  space.write(
    'in/a.eml',
    Buffer.from(`${head}<html><body><ul><li>\x93Five\x94 \x80</li></ul></body></html>`, 'latin1'),
  );
  const texts = { '0037': 'Größe', '0C1A': 'Ann', '007D': 'Date: 2 Feb 2023 10:00 +0100\r\n', 1000: prose('outlook') };
  space.write('in/b.msg', msg(texts, [['plan.txt', prose('plan')]]));
  space.write('in/c.msg', msg({ 1000: Buffer.from([0xcc, 0xe8, 0xf0]) }, [], 1251));
  space.write('in/d.msg', msg(texts).subarray(0, 700));
  space.write('in/e.eml', 'Only some words.\n\nAnd more.');
  await space.ingest(join(space.folder, 'in'), { minLength: 0 });
  expect(documentAt(space, 'file:in/a.eml')).toMatchObject({ title: 'R&D <new>', author: 'a@example.org' });
  expect(documentAt(space, 'file:in/a.eml').markdown).toMatch(/^# R&D .*\n\n- “Five” €$/);
  expect(documentAt(space, 'file:in/b.msg')).toMatchObject({ title: 'Größe', author: 'Ann', published: '2023-02-02' });
  expect(documentAt(space, 'file:in/b.msg/plan.txt').text).toBe(prose('plan'));
  expect(documentAt(space, 'file:in/c.msg').text).toBe('Мир');
  expect(reasons(space)).toEqual({ 'file:in/d.msg': 'unreadable', 'file:in/e.eml': 'unreadable' });
});

const mhtml = (location, html) =>
  Buffer.from(
    `Subject: Exported\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="=_B"\r\n\r\n--=_B\r\n` +
      `Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\nContent-Location: ${location}\r\n\r\n` +
      `${html.replaceAll('=', '=3D').replace('é', '=E9')}\r\n--=_B\r\nContent-Type: image/png\r\n\r\nPNG\r\n--=_B--\r\n`,
  );

test('MHTML is read under the name .doc too, and a saved page loses its menus and keeps its links', async () => {
  const space = workspace();
  space.write('in/wiki.doc', mhtml('file:///C:/x.html', `<meta charset="windows-1252"><h1>Café</h1><p>${prose('w')}`));
  const saved = page('saved', ['/menu'], { text: `${prose('saved')} See <a href="b">this</a>.` });
  space.write('in/saved.mhtml', mhtml('https://example.org/docs/a', saved));
  await space.ingest(join(space.folder, 'in'));
  expect(documentAt(space, 'file:in/wiki.doc')).toMatchObject({ title: 'Café', markdown: `# Café\n\n${prose('w')}` });
  const { markdown } = documentAt(space, 'file:in/saved.mhtml');
  expect(markdown).toContain('[this](https://example.org/docs/b)');
  expect(markdown).not.toContain('/menu');
});

test('a message keeps its address when others come and go, and when it is marked as read', async () => {
  const space = workspace();
  const addresses = () => Object.fromEntries(space.documents().map(({ title, url }) => [title, url]));
  const kept = eml('kept', [], { text: `${prose('kept')}\n\nFrom here on: more.\n>From there.` });
  await space.ingest(space.write('in.mbox', mbox([eml('old', [], { id: 'kept' }), kept, eml('third')])));
  const before = addresses();
  expect(documentAt(space, before['About kept']).text).toMatch(/\nFrom here on: more.\nFrom there.$/);
  const huge = eml('huge', [['big.txt', 'x'.repeat(20_000)]]);
  space.write('in.mbox', mbox([eml('new'), eml('third'), huge, `Status: RO\n${kept}`]));
  await space.recrawl({ maxBytes: 10_000 });
  const { 'About old': old, ...same } = before;
  expect(addresses()).toEqual({ ...same, 'About new': expect.stringMatching(/^file:in\.mbox\/\w{16}\.eml$/) });
  expect(reasons(space)[old]).toBe('gone');
  expect(Object.values(reasons(space)).sort()).toEqual(['gone', 'too-large']);
});

test('a mailbox gives its messages back, wherever its chunks end', () => {
  const text = soup(['From ', '>', '\n', 'a: b', 'word '.repeat(90), '\r\n']);
  return check(
    fc.asyncProperty(fc.array(text, { maxLength: 4 }), fc.integer({ min: 20, max: 3000 }), async (bodies, size) => {
      const messages = bodies.map((body) => `Subject: x\n\n${body}.`);
      const bytes = Buffer.from(mbox(messages.map((message) => message.replace(/\n(>*From )/g, '\n>$1'))));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const found = [];
      for await (const message of splitMessages(chunks, 1e6)) found.push(message.text.trimEnd());
      expect(found).toEqual(messages);
    }),
  );
});

test('members have distinct addresses within their container, whatever their names', () =>
  check(
    fc.property(fc.array(soup(['a', '..', '/', ' (2)', '.txt', '?', '#', '%2E'], 4).filter(Boolean)), (names) => {
      const addresses = names.map(addressesIn('file:a.zip'));
      expect(new Set(addresses).size).toBe(names.length);
      for (const url of addresses) expect(url).toMatch(/^file:a\.zip(?!.*\/\.\.(?:\/|$))\/[^?#]+$/);
    }),
  ));

test('a zip holds whatever ingest reads, follows its changes, and is not opened while it has none', async () => {
  const space = workspace();
  const lasting = {
    'docs/ä.md': prose('md'),
    'mail.zip': await zip({ 'a.eml': eml('a', [['r.pdf', portfolio('r')]]) }),
    'rows.jsonl.gz': gzipSync(`${rows({ id: 1, text: prose('row') })}\n{`),
    '.git/a': 'x',
    '.git/b': 'x',
    'node_modules/x/README.md': prose('dependency'),
    'bad.zip': 'PK and no more',
  };
  const path = space.write('in/a.zip', await zip({ ...lasting, 'b.txt': prose('b'), 'c.txt': prose('c') }));
  space.write('in/z.txt', prose('z'));
  await space.ingest(join(space.folder, 'in'));
  const inZip = (...names) => names.map((name) => `file:in/a.zip/${name}`);
  const lastingUrls = [
    ...inZip('docs/ä.md', 'mail.zip/a.eml', 'mail.zip/a.eml/r.pdf', 'rows.jsonl.gz?id=1'),
    'file:in/z.txt',
  ];
  expect(urls(space)).toEqual([...inZip('b.txt', 'c.txt'), ...lastingUrls]);
  expect(reasons(space)).toEqual({
    'file:in/a.zip/.git': 'ignored',
    'file:in/a.zip/node_modules': 'ignored',
    'file:in/a.zip/bad.zip': 'unreadable',
    'file:in/a.zip/rows.jsonl.gz?line=2': 'unreadable',
  });
  expect((await space.cli(['why', 'in/a.zip/docs/ä.md'])).stdout).toContain('exported as');
  expect((await space.cli(['why', 'in/a.zip/mail.zip'])).stdout).toContain('it holds 2 pages');
  expect((await space.ingest(join(space.folder, 'in'))).ingest).toMatchObject({ files: 2, read: 0 });

  space.write('in/a.zip', await zip({ ...lasting, 'b.txt': prose('edited') }));
  await space.recrawl();
  const changes = space.changes().at(-1);
  expect(changes.map(({ op }) => op).sort()).toEqual(['delete', 'upsert']);
  expect(documentAt(space, 'file:in/a.zip/b.txt').text).toBe(prose('edited'));

  space.write('in/a.zip', readFileSync(path).subarray(0, 500));
  await space.recrawl();
  expect(urls(space)).toEqual([...inZip('b.txt'), ...lastingUrls]);
  rmSync(path);
  await space.recrawl({ allowMassDelete: true });
  expect(urls(space)).toEqual(['file:in/z.txt']);
});

test('--prune reaches into an archive, and a member with a wrong checksum is refused', async () => {
  const space = workspace();
  const bytes = await zip(
    { 'drafts/a.txt': prose('a'), 'b.txt': `Word ${prose('b')}`, 'c.txt': prose('c') },
    { compress: false },
  );
  bytes.write('Ward', bytes.indexOf('Word'));
  const path = space.write('a.zip', bytes);
  await space.ingest(path);
  await space.ingest(path, { prune: ['drafts'] });
  expect(reasons(space)).toEqual({ 'file:a.zip/drafts/a.txt': 'pruned', 'file:a.zip/b.txt': 'unreadable' });
});

test('a WACZ gives its captures, with a revisit of one in another of its files', async () => {
  const space = workspace();
  const fields = { 'WARC-Refers-To': '<urn:first>' };
  const files = {
    'archive/1.warc.gz': gzipSync(
      capture('https://example.org/a', 'a', { fields: { 'WARC-Record-ID': '<urn:first>' } }),
    ),
    'archive/2.warc': warcRecord('revisit', 'https://example.org/b', '', { fields }),
    'pages/pages.jsonl': rows({ url: 'https://example.org/a', text: prose('index') }),
  };
  await space.ingest(space.write('site.wacz', await zip(files)), { dedup: 'off' });
  expect(urls(space)).toEqual(['https://example.org/a', 'https://example.org/b']);
  expect(reasons(space)).toEqual({ 'file:site.wacz/pages/pages.jsonl': 'ignored' });
});

test('the files of a portfolio and those on its pages are documents, and the stored PDF holds none', async () => {
  const space = workspace();
  const inner = portfolio('inner').toString('latin1');
  const bytes = portfolio(
    'cover',
    [
      ['a.pdf', inner],
      ['b.txt', `Zanzibar ${prose('b')}`],
    ],
    ['c.txt', `Quixotic ${prose('c')}`],
  );
  const path = space.write('set.pdf', bytes);
  await space.ingest(path);
  expect(urls(space)).toEqual(['', '/a.pdf', '/b.txt', '/c.txt'].map((name) => `file:set.pdf${name}`));
  expect(documentAt(space, 'file:set.pdf').quality_flags).not.toContain('partial');
  expect(raw(space).match(/Zanzibar|Quixotic/g)).toEqual(['Zanzibar', 'Quixotic']);
  expect(streams(space)).toContain(prose('cover').slice(0, 30));
  expect(streams(space)).not.toMatch(/Zanzibar|Quixotic|%PDF/);
  expect(raw(space)).not.toContain('(D:');
  const before = raw(space);
  await space.ingest(space.write('set.pdf', bytes));
  expect(raw(space)).toBe(before);
  expect(mayHaveAttachments(portfolio('ordinary'))).toBe(false);
});

test('an attachment that is named only in Unicode, as by Poppler, is read too', async () => {
  const space = workspace();
  const source = portfolio('cover', [['b.txt', `Zanzibar ${prose('b')}`]]).toString('latin1');
  await space.ingest(space.write('a.pdf', Buffer.from(source.replace('/F (b.txt)', '/UF(b.txt)'), 'latin1')));
  expect(documentAt(space, 'file:a.pdf/b.txt').text).toContain('Zanzibar');
  expect(documentAt(space, 'file:a.pdf').quality_flags).not.toContain('partial');
  expect(streams(space)).not.toContain('Zanzibar');
});

test('forget erases a member from all that is stored, and it stays out', async () => {
  const space = workspace();
  const secret = (name) => `Zanzibar ${prose(name)}`;
  const write = async (more) => {
    space.write('in/a.eml', eml('a', [['s.txt', secret('a')], ['t.txt', prose('t')], ...more]));
    space.write('in/b.pdf', portfolio('b', [['s.txt', secret('b')]]));
    space.write('in/c.msg', msg({ 1000: prose('c') }, [['s.txt', secret('c')]]));
  };
  await write([]);
  await space.ingest(join(space.folder, 'in'));
  const { status } = await space.cli(['forget', 'in/a.eml/s.txt', 'file:in/b.pdf/s.txt', 'in/c.msg/s.txt']);
  expect(status).toBe(0);
  const isErased = () => {
    expect(filesWith(space.corpus, 'Zanzibar')).toEqual([]);
    expect(streams(space)).not.toContain('Zanzibar');
    expect(raw(space)).not.toContain(Buffer.from(secret('a')).toString('base64').slice(0, 40));
  };
  isErased();
  await write([['u.txt', prose('u')]]);
  await space.recrawl();
  isErased();
  expect(urls(space)).toEqual(
    ['a.eml', 'a.eml/t.txt', 'a.eml/u.txt', 'b.pdf', 'c.msg'].map((name) => `file:in/${name}`),
  );
});

test('forget also erases a version of the container that was stored whole', async () => {
  const space = workspace();
  const path = space.write('a.eml', eml('a', [['s.txt', prose('secret')]]));
  const plugin = space.write(
    'whole.mjs',
    "export default { name: 'whole', version: '1', formats: [{ name: 'whole', extensions: ['.eml'], mediaTypes: ['message/rfc822'], read: () => ({ text: 'Whole' }) }] };",
  );
  const encoded = Buffer.from(prose('secret')).toString('base64').slice(0, 40);
  await space.cli(['ingest', 'a.eml', '--plugin', plugin]);
  space.write('a.eml', readFileSync(path));
  await space.cli(['ingest', 'a.eml', '--unset', 'plugin']);
  expect(raw(space)).toContain(encoded);
  expect((await space.cli(['forget', 'a.eml/s.txt'])).status).toBe(0);
  expect(raw(space)).not.toContain(encoded);
  expect(urls(space)).toEqual(['file:a.eml']);
});

test('a forgotten container takes its members, also later ones, but not those of its copy', async () => {
  const space = workspace();
  const write = async (more) => {
    const inner = { 'rows.jsonl': rows({ url: 'https://example.org/r', text: prose('r') }), ...more };
    space.write('in/a.zip', await zip({ 'inner.zip': await zip(inner), 'inner.zip.txt': prose('stays') }));
    space.write('in/b.zip', await zip({ 'x.txt': prose('x'), ...more }));
    space.write('in/c.pdf', portfolio('cover', [['c.txt', prose('c')]]));
    space.write('in/d.pdf', portfolio('cover', [['d.txt', prose('d')]]));
  };
  await write({});
  await space.ingest(join(space.folder, 'in'));
  expect((await space.cli(['forget', 'in/a.zip/inner.zip', 'in/b.zip', 'in/c.pdf'])).status).toBe(0);
  const left = ['file:in/a.zip/inner.zip.txt', 'file:in/d.pdf/d.txt'];
  expect(urls(space)).toEqual(left);
  await write({ 'later.txt': prose('later') });
  rmSync(join(space.corpus, 'state.db'));
  await space.recrawl();
  expect(urls(space)).toEqual(left);
});

test('a zip that inflates a thousandfold, one nested ten deep and names with .. cost one document each', async () => {
  const space = workspace();
  let nested = await zip({ 'core.txt': prose('core') });
  for (let depth = 1; depth < 10; depth++) nested = await zip({ 'n.zip': nested });
  space.write('in/nested.zip', nested);
  space.write('in/bomb.zip', await zip({ 'zeros.jsonl': Buffer.alloc(2 ** 28), 'a.txt': prose('a') }));
  space.write('in/dots.zip', await zip({ '../../../../out.txt': prose('out'), 'b.txt': prose('b') }));
  // The heap's cap does not count buffers, so the process also ends itself once it is as large as the bomb.
  const cap = 'data:text/javascript,setInterval(()=>process.memoryUsage.rss()>2**28&&process.abort(),10).unref()';
  const env = { NODE_OPTIONS: `--max-old-space-size=128 --import=${cap}`, TMPDIR: join(space.folder, 'in') };
  const { status } = await space.spawn(['ingest', 'in'], { env });
  expect(status).toBe(0);
  expect(urls(space)).toEqual(['file:in/bomb.zip/a.txt', 'file:in/dots.zip/b.txt']);
  expect(reasons(space)).toEqual({
    'file:in/bomb.zip/zeros.jsonl': 'too-large',
    [`file:in/dots.zip/${'%2E%2E/'.repeat(4)}out.txt`]: 'unreadable',
    [`file:in/nested.zip${'/n.zip'.repeat(9)}`]: 'too-large',
  });
  const outside = readdirSync(space.folder, { recursive: true }).filter((name) => !name.startsWith('corpus'));
  expect(outside.sort()).toEqual(['in', 'in/bomb.zip', 'in/dots.zip', 'in/nested.zip']);
  expect(readdirSync(join(space.corpus, 'cache')).filter((name) => name.startsWith('members'))).toEqual([]);
}, 120_000);

test('many small bombs share one allowance, and too many files are refused by their number', async () => {
  const space = workspace();
  const many = Object.fromEntries(Array.from({ length: 70 }, (_, at) => [`${at}.bin`, Buffer.alloc(2 ** 20)]));
  space.write('in/many.zip', await zip(many));
  // A Zip64 end record that claims a million files.
  const end = Buffer.alloc(98);
  end.write('PK\x06\x06', 'latin1');
  end.writeBigUInt64LE(1_000_000n, 32);
  end.write('PK\x06\x07', 56, 'latin1');
  end.write('PK\x05\x06', 76, 'latin1');
  space.write('in/million.zip', end.fill(0xff, 84, 96));
  await space.ingest(join(space.folder, 'in'));
  const tooLarge = space.drops().filter(({ reason }) => reason === 'too-large');
  expect(tooLarge.map(({ url }) => url.replace(/\d+\.bin/, '')).sort()).toEqual([
    ...Array(6).fill('file:in/many.zip/'),
    'file:in/million.zip',
  ]);
});

test('read takes a message or MHTML, and says what to do with an archive', async () => {
  const space = workspace();
  space.write('a.eml', eml('a', [['b.txt', prose('b')]]));
  space.write('a.msg', msg({ '0037': 'Outlook', 1000: prose('a') }));
  space.write('a.mht', mhtml('cid:1', '<h1>Saved</h1>'));
  space.write('a.zip', await zip({ 'a.txt': 'a' }));
  const mail = await space.cli(['read', 'a.eml']);
  expect(mail.stdout).toContain('# About a');
  expect(mail.stderr).toContain('attachments');
  expect((await space.cli(['read', 'a.msg'])).stdout).toContain('# Outlook');
  expect((await space.cli(['read', 'a.mht'])).stdout).toContain('# Saved');
  expect(await space.cli(['read', 'a.zip'])).toMatchObject({ status: 2, stderr: expect.stringContaining('ingest') });
});

test('a crawl flags what has attachments, and takes no zip', async () => {
  const space = workspace();
  const file = (type, body) => ({ headers: { 'content-type': type }, body });
  const files = {
    '/a.pdf': file('application/pdf', portfolio('a', [['x.txt', prose('x')]])),
    '/b.eml': file('message/rfc822', eml('b', [['x.txt', prose('x')]])),
    '/c.eml': file('message/rfc822', eml('c', [['logo.png', 'PNG', 'image/png']])),
    '/d.zip': file('application/zip', await zip({ 'x.txt': prose('x') })),
  };
  const site = await serveSite({ '/': page('/', Object.keys(files)), ...files });
  await space.crawl(site.url('/'));
  const partial = space.documents().filter(({ quality_flags }) => quality_flags.includes('partial'));
  expect(partial.map(({ url }) => url).sort()).toEqual([site.url('/a.pdf'), site.url('/b.eml')]);
  expect(reasons(space)).toEqual({ [site.url('/d.zip')]: 'unsupported-type' });
  expect((await space.cli(['why', site.url('/a.pdf')])).stdout).toContain('its attachments were not read');
});
