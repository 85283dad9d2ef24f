import { UsageError } from '../corpus/errors.ts';
import { parseTypedUrl } from '../corpus/urls/normalize.ts';
import { HEADER_PATTERN } from '../options/declarations.ts';

/** Extra request headers, by the one origin that may see them. */
export type OriginHeaders = ReadonlyMap<string, Record<string, string>>;

function originFor(host: string | undefined, name: string, seedOrigins: URL[]): string {
  const matching = seedOrigins.filter(
    (seed) => !host || [seed.hostname, seed.host, seed.origin].includes(host.toLowerCase()),
  );
  if (matching.length === 1) return matching[0].origin;
  const named = host && matching.length === 0 ? parseTypedUrl(host) : null;
  if (named) return new URL(named).origin;
  const example = matching[0]?.origin ?? 'https://example.com';
  throw new UsageError(`--header ${name} must go to exactly one origin. Name it: --header '${example}=${name}: …'.`);
}

/** Binds each `--header '[HOST=]K: V'` to its origin. */
export function bindHeaders(headers: readonly string[], seeds: readonly string[]): OriginHeaders {
  const bound = new Map<string, Record<string, string>>();
  if (headers.length === 0) return bound;
  const seedOrigins = [...new Set(seeds.map((seed) => new URL(seed).origin))].map((origin) => new URL(origin));
  for (const header of headers) {
    const [, host, name, value] = HEADER_PATTERN.exec(header) as RegExpExecArray;
    const origin = originFor(host, name, seedOrigins);
    bound.set(origin, { ...bound.get(origin), [name.toLowerCase()]: value });
  }
  return bound;
}
