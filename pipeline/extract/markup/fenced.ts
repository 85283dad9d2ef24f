import { fenceFor } from '../html/inline.ts';

/** Code as a listing in Markdown, or nothing if it is blank. */
export function fenced(source: string, language = ''): string {
  if (source.trim() === '') return '';
  const fence = fenceFor(source, 3);
  return `${fence}${/^[\w+#.-]+$/.test(language) ? language.toLowerCase() : ''}\n${source.trimEnd()}\n${fence}`;
}
