import { globMatcher } from './globs.ts';

/** Whether `--include` and `--exclude` let a URL into the export. */
export function includeMatcher({
  include,
  exclude,
}: Record<'include' | 'exclude', string[]>): (url: string) => boolean {
  const [includedBy, excludedBy] = [globMatcher(include), globMatcher(exclude)];
  return (url) => (include.length === 0 || includedBy(url) !== undefined) && excludedBy(url) === undefined;
}
