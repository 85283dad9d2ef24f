import { looksLikeOpenApi, mayStartOpenApi } from '../corpus/parsing/openapi.ts';
import { decodeText } from '../corpus/records/raw-page.ts';
import type { Format } from './format.ts';

/** As plain text, so that a `<meta charset>` in an example counts for nothing. */
const decode = (bytes: Buffer, contentType = ''): string =>
  decodeText(bytes, contentType.replace(/^[^;]*/, 'text/plain'));

/** The keys are ASCII, so only a byte order mark calls for decoding. */
const keysText = (bytes: Buffer): string => (bytes[0] >= 0xef ? decode(bytes) : bytes.toString('latin1'));

/** Every page is asked, so most are turned away by their first character. */
function holds(body: Buffer): boolean {
  return !/^\s*(?:[<[]|%PDF|PK\W)/.test(keysText(body.subarray(0, 256))) && looksLikeOpenApi(keysText(body));
}

export const openapi: Format = {
  name: 'openapi',
  mediaTypes: [
    'application/vnd.oai.openapi',
    'application/vnd.oai.openapi+json',
    'application/openapi+json',
    'application/openapi+yaml',
  ],
  extensions: [],
  isText: true,
  dialect: {
    types: /(?<!feed)[/+.-](?:json|ya?ml)$|openapi|swagger/,
    mayStart: (start) => mayStartOpenApi(keysText(start)),
    holds,
  },
  async read(bytes, { contentType }) {
    const { openApiContent } = await import('../extract/openapi/index.ts');
    return openApiContent(decode(bytes, contentType));
  },
};
