import { resolve } from 'node:path';
import type { Notify } from '../corpus/run/notices.ts';
import { openHandler } from '../serve/handler.ts';
import { libraryOptions } from './options.ts';
import { searcherOptions } from './search.ts';
import type { Handler, HandlerOptions, HandlerRequest } from './types.ts';

export async function createHandler<Request extends HandlerRequest>(
  request: HandlerOptions<Request>,
): Promise<Handler<Request>> {
  const { apiKey = process.env.CORPUSMILL_API_KEY, authorize, archive, corpus, onEvent, ...rest } = request;
  const { embed, ...given } = rest;
  const notice: Notify = (code, message) => onEvent?.({ type: 'notice', code, message });
  const handler = await openHandler({
    options: await libraryOptions(given, notice),
    archive: archive ? resolve(archive) : undefined,
    search: corpus === undefined ? undefined : searcherOptions(corpus, { embed, onEvent }),
    apiKey,
    authorize: authorize && ((incoming) => authorize(incoming as unknown as Request)),
    notice,
  });
  return handler as unknown as Handler<Request>;
}
