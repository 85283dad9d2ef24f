import { readContent } from '../../../pipeline/extract/read-content.ts';
import { openapi } from '../../../pipeline/formats/openapi.ts';

export const api = (rest) => ({ openapi: '3.1.0', info: { title: 'Mill API', version: '1' }, ...rest });
export const ref = (name, kind = 'schemas') => ({ $ref: `#/components/${kind}/${name}` });
export const answering = (schema) => ({
  get: { responses: { 200: { description: 'Found', content: { 'application/json': { schema } } } } },
});

/** The content of a description, given as text or as a value, or why it has none. */
export function read(source) {
  const body = Buffer.from(typeof source === 'string' ? source : JSON.stringify(source));
  return readContent({ url: 'https://example.com/docs/api', body, headers: {} }, openapi, {});
}

export const headings = (markdown) => markdown.replace(/^```.*?^```/gms, '').match(/^#+ .*/gm);
