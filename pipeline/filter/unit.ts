import { join } from 'node:path';
import { hexKey, recordKey } from '../corpus/files/keys.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { readJsonLines } from '../corpus/files/lines.ts';
import { Table } from '../corpus/files/table.ts';
import { type Facts, factsPath } from '../corpus/records/parts.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import { type Unit, unitKey } from '../corpus/run/units.ts';
import { globMatcher } from '../corpus/urls/globs.ts';
import type { Options } from '../options/declarations.ts';

export type Rules = Pick<Options, 'include' | 'exclude' | 'minLength' | 'language' | 'dropFlags'>;

export interface JudgeInput {
  part: string;
  rules: Rules;
}

/** The columns of a part's judgements, a row for each Document. A key takes two. */
export const JUDGED = { record: 0, id: 2, contentHash: 4, digest: 6, bytes: 8, columns: 9 } as const;

/** A row's text, where there is anything to say. */
export interface Remarks {
  failure?: Failure;
  optOuts?: string[];
  needsJavaScript?: boolean;
}

export function judgedPath(layout: Layout, { part, rules }: JudgeInput): string {
  return join(layout.filtered, `${part}-${unitKey(rules)}.table`);
}

function judge({ include, exclude, minLength, language, dropFlags }: Rules): (facts: Facts) => Failure | undefined {
  const [included, excluded] = [globMatcher(include), globMatcher(exclude)];
  return (facts) => {
    if (include.length > 0 && !included(facts.url)) return { reason: 'excluded', detail: 'matches no --include' };
    const glob = excluded(facts.url);
    if (glob) return { reason: 'excluded', detail: `matches --exclude ${glob}` };
    if (facts.rejection) return facts.rejection;
    if (facts.characters <= minLength) {
      const cause = facts.needsJavaScript ? '; the page seems to need JavaScript' : '';
      return {
        reason: 'too-short',
        detail: `${facts.characters} characters, not over --min-length ${minLength}${cause}`,
      };
    }
    if (language.length > 0 && !language.includes(facts.language ?? '')) {
      return { reason: 'language', detail: `its language is ${facts.language ?? 'unknown'}` };
    }
    const flags = dropFlags.filter((flag) => facts.quality_flags.includes(flag));
    return flags.length > 0 ? { reason: 'quality', detail: flags.join(', ') } : undefined;
  };
}

/** Judges each Document of one part by itself. Which of them are current is not its concern. */
export const judgePart: Unit<JudgeInput> = async (input, { layout }) => {
  const failureOf = judge(input.rules);
  const table = new Table(JUDGED.columns);
  for await (const batch of readJsonLines<Facts>(factsPath(layout, input.part))) {
    for (const facts of batch) {
      const failure = failureOf(facts);
      const remarks: Remarks = {
        failure,
        optOuts: facts.opt_outs.length > 0 ? facts.opt_outs : undefined,
        needsJavaScript: (failure?.reason === 'too-short' && facts.needsJavaScript) || undefined,
      };
      const keys = [recordKey(facts.record), hexKey(facts.id), hexKey(facts.content_hash), hexKey(facts.digest)];
      table.add([...keys.flat(), facts.bytes], JSON.stringify(remarks).replace(/^\{\}$/, ''));
    }
  }
  await table.write(judgedPath(layout, input));
};
