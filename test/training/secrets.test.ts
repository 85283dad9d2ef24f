import { createHash, generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textContent } from '../../pipeline/extract/plain.ts';
import { maskInJson, maskOf } from '../../pipeline/masks/index.ts';
import { workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

const mask = maskOf({ maskPii: false, mask: ['secrets'] });
const LABEL = 'SECRET_REDACTED';
const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const ALNUM = `${UPPER}abcdefghijklmnopqrstuvwxyz0189`;
const bytes = (seed, count) => createHash('shake256', { outputLength: count }).update(String(seed)).digest();
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

// Put together here, so that no scanner takes this file for a leak.
function tokens(seed) {
  const of = (count, signs = ALNUM) =>
    Array.from(bytes([seed, count], count), (at) => signs[at % signs.length]).join('');
  const wide = (count) => of(count, `${ALNUM}_-`);
  return [
    `AK${'IA'}${of(16, UPPER)}`,
    ['ghp', of(36)].join('_'),
    ['github', 'pat', of(22), of(59)].join('_'),
    ['glpat', wide(20)].join('-'),
    ['xoxb', of(12, '0123456789'), of(13, '0123456789'), of(24)].join('-'),
    ['sk', 'live', of(24)].join('_'),
    `AI${'za'}${wide(35)}`,
    ['sk', 'proj', wide(156)].join('-'),
    ['sk', 'ant', 'api03', `${wide(93)}AA`].join('-'),
    ['npm', of(36)].join('_'),
    ['pypi', `AgEIcHlwaS5vcmc${wide(150)}`].join('-'),
    ['hf', of(34)].join('_'),
    [encoded({ alg: 'HS256' }), encoded({ sub: seed }), wide(43)].join('.'),
  ];
}

const wrapped = (count) => bytes('key', count).toString('base64').replace(/.{64}/g, '$&\n').trim();
const armoured = (kind, body) => `-----BEGIN ${kind}-----\n${body}\n-----END ${kind}-----`;
const pair = generateKeyPairSync('ed25519');
const KEYS = [
  pair.privateKey.export({ type: 'pkcs8', format: 'pem' }).trim(),
  armoured('RSA PRIVATE KEY', `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,${'1F'.repeat(16)}\n\n${wrapped(1190)}`),
  armoured('OPENSSH PRIVATE KEY', wrapped(290)),
  armoured('PGP PRIVATE KEY BLOCK', `Version: 2\n\n${wrapped(900)}\n=a1B2`),
  `Private-Lines: 3\n${wrapped(130)}\nPrivate-MAC: ${bytes('mac', 32).toString('hex')}`,
];

test('a token is masked whole, in text, Markdown and JSON', () => {
  for (let seed = 0; seed < 100; seed++) {
    for (const token of tokens(seed)) {
      const text = `Use KEY=${token} or\n${token}.`;
      const masked = `Use KEY=${LABEL} or\n${LABEL}.`;
      expect(mask.both(text, textContent(text).markdown)).toEqual([
        masked,
        expect.stringMatching(/^Use KEY=SECRET_REDACTED or\W+SECRET_REDACTED\\?\.$/),
      ]);
      expect(mask(JSON.stringify(text))).toBe(JSON.stringify(masked));
    }
  }
});

test.each(KEYS.map((key, at) => [at, key]))('private key %i is masked however it is quoted', (_, key) => {
  expect(mask(`a\n${key}\nb`)).toBe(`a\n${LABEL}\nb`);
  expect(mask(textContent(key).markdown)).toMatch(/^\\?SECRET_REDACTED$/);
  expect(mask(JSON.stringify({ key }).replaceAll('/', '\\/'))).toBe(`{"key":"${LABEL}"}`);
  expect(maskInJson(JSON.stringify({ key }), mask)).toBe(`{"key":"${LABEL}"}`);
  expect(mask(`k = "${key.replaceAll('\n', '\\n" +\n    "')}";`)).toBe(`k = "${LABEL}";`);
  expect(mask(key.replace(/^/gm, '> '))).toBe(`> ${LABEL}`);
});

test('a key that is cut short is masked, and the words after it stay', () => {
  for (const key of KEYS.slice(1, 4))
    expect(mask(`${key.split('\n').slice(0, 6).join('\n')}\n\nThat is all.`)).toBe(`${LABEL}\n\nThat is all.`);
});

test('the name before a secret stays', () => {
  expect(mask(`aws_secret_access_key = ${wrapped(30)}`)).toBe(`aws_secret_access_key = ${LABEL}`);
});

test.each([
  pair.publicKey.export({ type: 'spki', format: 'pem' }),
  armoured('CERTIFICATE', wrapped(600)),
  armoured('PRIVATE KEY', '... (private key in base64 encoding) ...'),
  armoured('PRIVATE KEY', `opens it. ${prose('key')} /usr/share/doc/Python3/examples`),
  `ghp_${'x'.repeat(36)} glpat-put-your-own-token-here sk-learn hf_hub_download npm_config_registry`,
  `a${tokens(1)[0]}`,
])('what is no secret stays: %#', (text) => {
  expect(mask(text)).toBe(text);
});

test('hostile texts take linear time', () => {
  const open = KEYS[2].split('\n')[0];
  const units = [
    'eyJ',
    'eyJaaaaaaaaaaaa-',
    'eyJaaaaaaaaaaaa.',
    'sk-proj-',
    '\\',
    '-',
    `${open}\n`,
    'Comment: a\\n',
    'aB3dE6gH9jK2mN5p ? a ',
  ];
  for (const unit of units)
    expect(mask(`${open}\n${unit.repeat(400_000 / unit.length)}\n\nThe end`)).toMatch(/The end$/);
});

test('secrets leave code, and the manifest and the card count the masks of exported documents', async () => {
  const space = workspace();
  const page = `# Setup\n\n${prose('a')} ann@tern.org\n\n\`\`\`sh\nexport A=${tokens(1)[1]}\n${KEYS[2]}\n\`\`\`\n`;
  space.write('in/a.md', page);
  space.write('in/copy.md', page);
  await space.ingest(join(space.folder, 'in'), { mask: ['secrets', 'email', 'iban'], format: 'jsonl' });
  expect(space.documents()).toMatchObject([{ markdown: expect.stringContaining(`A=${LABEL}\n${LABEL}\n\`\`\``) }]);
  const read = (name) => readFileSync(join(space.corpus, 'export', name), 'utf8');
  expect(JSON.parse(read('manifest.json')).counts.masks).toEqual({ email: 1, iban: 0, secrets: 2 });
  expect(read('README.md')).toContain('| `secrets` | 2 |');
});

test('a secret that only its column or its neighbours give away is masked in Markdown and in extra', async () => {
  const key = bytes('aws', 30).toString('base64');
  const lines = armoured('RSA PRIVATE KEY', wrapped(300)).split('\n');
  const space = workspace();
  space.write('in/table.md', `| Name | Value |\n| --- | --- |\n| aws_secret_access_key | ${key} |\n`);
  const row = {
    id: 2,
    text: prose('row'),
    aws_secret_access_key: key,
    login: { SecretAccessKey: key },
    lines,
    kept: 'as is',
  };
  space.write('in/rows.jsonl', `${JSON.stringify(row)}\n`);
  await space.ingest(join(space.folder, 'in'), { mask: ['secrets'], minLength: 0 });
  const documents = space.documents();
  for (const secret of [key.slice(0, 20), ...lines.slice(1, -1)])
    expect(JSON.stringify(documents)).not.toContain(secret);
  const { extra } = documents.find(({ url }) => url.includes('rows'));
  expect(JSON.parse(extra)).toMatchObject({
    aws_secret_access_key: LABEL,
    login: { SecretAccessKey: LABEL },
    kept: 'as is',
  });
  expect((await space.cli(['forget', 'in/rows.jsonl?id=2'])).status).toBe(0);
  expect(space.documents()).toHaveLength(1);
});
