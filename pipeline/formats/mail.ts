import type { Format } from './format.ts';

/** Matches a start of headers, of which one is this. */
const withHeader = (header: string): RegExp =>
  new RegExp(String.raw`^(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*)*?(?:${header})`, 'i');

const PROPERTIES = Buffer.from('__properties_version1.0', 'utf16le');

/** Confluence calls it `.doc`, and so it is known by its opening. */
export const mhtml: Format = {
  name: 'mhtml',
  mediaTypes: ['multipart/related', 'application/x-mimearchive'],
  extensions: ['.mhtml', '.mht'],
  opening: withHeader(String.raw`content-type:\s*multipart/related|snapshot-content-location:`),
  read: async (bytes, { options }) => (await import('../extract/mail/mhtml.ts')).mhtmlContent(bytes, options),
};

export const eml: Format = {
  name: 'eml',
  mediaTypes: ['message/rfc822'],
  extensions: ['.eml'],
  opening: withHeader('(?:received|return-path|delivered-to|message-id|mime-version):'),
  async read(bytes) {
    const message = await (await import('../extract/mail/eml.ts')).parseEml(bytes, 'inline');
    return 'reason' in message ? message : (await import('../extract/mail/message.ts')).messageContent(message);
  },
};

export const msg: Format = {
  name: 'msg',
  mediaTypes: ['application/vnd.ms-outlook'],
  extensions: ['.msg'],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the start of a compound file
  signature: /^\xd0\xcf\x11\xe0/,
  holds: (body) => body.includes(PROPERTIES),
  read: (_, { convert }) => convert('msg'),
};
