import type { Signpost } from '../../corpus/records/signpost.ts';
import type { Passage, Texts } from '../../corpus/repeats/passages.ts';

const isBlank = (line: string | undefined): boolean => line === undefined || /^[\s>]*$/.test(line);
const indentOf = (line: string): number => (/^[ >]*/.exec(line) as RegExpExecArray)[0].length;
const ITEM = /^[ >]*[-+*] /;

/** Also takes the empty line that would be one too many. `moved` has each line's new number. */
function without(lines: string[], gone: ReadonlySet<number>): { text: string; moved: number[] } {
  const kept: string[] = [];
  const moved: number[] = [];
  let isAfterGap = false;
  for (const [at, line] of lines.entries()) {
    if (gone.has(at)) isAfterGap = true;
    else if (isAfterGap && isBlank(line)) {
      if (isBlank(kept.at(-1))) {
        if (kept.length > 0 && line.length < kept[kept.length - 1].length) kept[kept.length - 1] = line;
      } else kept.splice(-1, 1, kept[kept.length - 1].replace(/ {2}$/, ''), line);
    } else {
      isAfterGap = false;
      kept.push(line);
      moved[at] = kept.length - 1;
    }
    moved[at] ??= kept.length;
  }
  while (isAfterGap && kept.length > 0 && isBlank(kept.at(-1))) kept.pop();
  return { text: isAfterGap ? kept.join('\n').trimEnd() : kept.join('\n'), moved };
}

/** Those of the passages that can go. An item stays if something that stays is nested in it, which would lose its place. */
export function removable(markdown: string, passages: Passage[]): Passage[] {
  const lines = markdown.split('\n');
  const gone = new Set<number>();
  for (const { line } of passages.toReversed()) {
    let next = line + 1;
    const isItem = ITEM.test(lines[line]);
    while (isItem && next < lines.length && (gone.has(next) || isBlank(lines[next])) && next < line + 5000) next++;
    if (!isItem || next === lines.length || indentOf(lines[next]) <= indentOf(lines[line])) gone.add(line);
  }
  return passages.filter(({ line }) => gone.has(line));
}

/** Both forms of a text without some passages, and the signposts at their new lines. */
export function stripPassages(
  { text, markdown }: Texts,
  signposts: readonly Signpost[],
  passages: Passage[],
): Texts & { signposts: Signpost[] } {
  const gone = new Set(passages.map(({ line }) => line));
  const stripped = without(markdown.split('\n'), gone);
  const left = signposts.flatMap(({ line, role, row, ...rest }) => {
    if (!gone.has(line)) return { line: stripped.moved[line], ...rest, role, row };
    return Object.keys(rest).length > 0 ? { line: stripped.moved[line], ...rest } : [];
  });
  const plain = without(text.split('\n'), new Set(passages.map(({ textLine }) => textLine)));
  return { text: plain.text, markdown: stripped.text, signposts: left };
}
