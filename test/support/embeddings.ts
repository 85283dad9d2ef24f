import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'vitest';
import { textHash } from '../../pipeline/search/schema.ts';
import { serveSite } from './site.ts';

/** The models that the server has, with their dimensions. */
const MODELS = { small: 8, other: 8, large: 12 };
/** All that the models know of meaning: each of these has an axis. */
const TOPICS = [/sluice|floodgate/i, /heron|bird/i];

/** Texts of one topic lie close together, and no two texts or models have the same vector. */
export function vectorOf(text, model = 'small') {
  const noise = createHash('sha256').update(`${model} ${text}`).digest().subarray(0, MODELS[model]);
  return Array.from(noise, (byte, axis) => Math.fround(TOPICS[axis]?.test(text) ? 1 : (byte - 127.5) / 1000));
}

/** An error in OpenAI's form. */
export const refusal = (status, message, code = null, headers = {}) => ({
  status,
  headers,
  body: { error: { message, type: 'invalid_request_error', param: null, code } },
});

/**
 * An OpenAI-compatible endpoint on loopback, at `url`. `intercept({ input, model, data, headers })` may give another
 * answer, as `{status, headers, body}`, or a promise of one. `take()` gives the texts embedded since its last call.
 */
export async function serveEmbeddings({ path = '/v1', port = 0 } = {}) {
  const embedded = [];
  async function answer(request, response) {
    const { model, input } = await json(request).catch(() => ({ input: [] }));
    const data =
      model in MODELS && input.map((text, index) => ({ object: 'embedding', index, embedding: vectorOf(text, model) }));
    const instead = data
      ? await endpoint.intercept?.({ input, model, data, headers: request.headers })
      : refusal(404, `model "${model}" not found, try pulling it first`);
    if (!instead) embedded.push(...input);
    const { status = 200, headers = {}, body = { object: 'list', model, data } } = instead || {};
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }
  const site = await serveSite({ [`${path}/embeddings`]: answer }, { port });
  const endpoint = { site, url: site.url(path), intercept: null, take: () => embedded.splice(0) };
  return endpoint;
}

/** What `vectors.db` holds, by the hash of the text. */
export function storedVectors({ corpus }) {
  const path = join(corpus, 'vectors.db');
  if (!existsSync(path)) return {};
  const database = new DatabaseSync(path, { readOnly: true });
  const rows = database.prepare('select hash, vector from vectors').all();
  database.close();
  return Object.fromEntries(
    rows.map(({ hash, vector }) => [hash, [...new Float32Array(Uint8Array.from(vector).buffer)]]),
  );
}

/** Each of these chunks' texts has its own vector, and there is no other. */
export function expectVectors(space, chunks, model = 'small') {
  expect(storedVectors(space)).toEqual(
    Object.fromEntries(chunks.map(({ text }) => [textHash(text), vectorOf(text, model)])),
  );
}
