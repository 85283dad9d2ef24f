/** What a Document's `quality_flags` may hold, in the order they are listed there. docs/filters.md has the rules. */
export const QUALITY_FLAGS = [
  'few-words',
  'many-words',
  'word-length',
  'symbols',
  'non-alphabetic',
  'no-stop-words',
  'bullet-lines',
  'ellipsis-lines',
  'short-lines',
  'unpunctuated-lines',
  'repeated-lines',
  'repeated-phrases',
  'few-sentences',
  'curly-brackets',
  'placeholder',
  'garbled',
  'unread-pages',
  'ocr',
  'partial',
  'listing',
  'jumbled',
] as const;

export type QualityFlag = (typeof QUALITY_FLAGS)[number];

/** What `--drop-flags` also takes: the flags for the rules of one paper, or all. */
// biome-ignore format: a table
export const FLAG_GROUPS = {
  gopher: [
    'few-words', 'many-words', 'word-length', 'symbols', 'non-alphabetic', 'no-stop-words', 'bullet-lines',
    'ellipsis-lines', 'repeated-lines', 'repeated-phrases',
  ],
  c4: ['few-sentences', 'curly-brackets', 'placeholder'],
  fineweb: ['short-lines', 'unpunctuated-lines', 'repeated-lines'],
  all: QUALITY_FLAGS,
} as const satisfies Record<string, readonly QualityFlag[]>;

export type FlagGroup = keyof typeof FLAG_GROUPS;

export function flagsIn(names: readonly (QualityFlag | FlagGroup)[]): QualityFlag[] {
  return [
    ...new Set(names.flatMap((name) => (name in FLAG_GROUPS ? FLAG_GROUPS[name as FlagGroup] : (name as QualityFlag)))),
  ];
}
