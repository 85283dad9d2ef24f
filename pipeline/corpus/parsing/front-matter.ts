/** Splits off YAML or TOML front matter, and reads those of its top-level values that fit on a line. */
export function splitFrontMatter(markdown: string): { fields: Map<string, string>; body: string } {
  const fields = new Map<string, string>();
  const fence = /^(---|\+\+\+)[ \t]*\n\n?(?=[\w-]+ *[:=])/.exec(markdown)?.[1];
  const end = fence ? markdown.search(fence === '---' ? /\n---[ \t]*$/m : /\n\+\+\+[ \t]*$/m) : -1;
  if (end < 0) return { fields, body: markdown };
  for (const [, key, value] of markdown.slice(0, end).matchAll(/^(\w+) *[:=] *([^\s|>[{].*)$/gm)) {
    fields.set(key.toLowerCase(), value.trim().replace(/^(["'])(.*)\1$/, '$2'));
  }
  return { fields, body: markdown.slice(end + 4) };
}
