import { resolve } from 'node:path';
import { openHandler } from '../serve/handler.ts';
import { libraryOptions } from './options.ts';
import type { Handler, HandlerOptions, HandlerRequest } from './types.ts';

export async function createHandler<Request extends HandlerRequest>(
  request: HandlerOptions<Request>,
): Promise<Handler<Request>> {
  const { apiKey = process.env.CORPUSMILL_API_KEY, authorize, archive, onEvent, ...given } = request;
  const handler = await openHandler({
    options: libraryOptions(given),
    archive: archive ? resolve(archive) : undefined,
    apiKey,
    authorize: authorize && ((incoming) => authorize(incoming as unknown as Request)),
    notice: (message) => onEvent?.({ type: 'notice', message }),
  });
  return handler as unknown as Handler<Request>;
}
