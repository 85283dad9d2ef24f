import { messageOf } from '../corpus/errors.ts';
import { nfc, wellFormed } from '../corpus/parsing/text.ts';
import type { Document } from '../corpus/records/document.ts';
import type { PluginCall } from '../corpus/records/documents-file.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Texts } from '../corpus/repeats/passages.ts';
import type { LoadedTransform } from '../plugins/load.ts';
import { hookName } from '../plugins/record.ts';
import { textContent } from './plain.ts';

export interface TransformOptions {
  transforms?: readonly LoadedTransform[];
  /** Called before each transform. It says why not, if that one has run past a limit on this page before. */
  beginTransform?(position: number): string | undefined;
}

/** A text in both forms. `isPlain` is set if one was made of the other. */
export type Edit = Texts & { isPlain?: boolean };

async function completed({ text, markdown }: Partial<Texts>, url: string): Promise<Edit> {
  const tidy = (value: string): string => nfc(wellFormed(value));
  if (markdown === undefined) return textContent(tidy(text as string));
  if (text !== undefined) return { text: tidy(text), markdown: tidy(markdown) };
  const { markdownContent } = await import('./markdown.ts');
  return { text: markdownContent(tidy(markdown), url).text, markdown: tidy(markdown), isPlain: false };
}

/** Runs the plug-ins' transforms in turn. `edited` makes the Document that the next one is given. */
export async function transform<Result extends { document: Document }>(
  first: Result,
  edited: (edit: Edit) => Promise<Result>,
  { transforms = [], beginTransform }: TransformOptions,
): Promise<{ result: Result | Failure; calls: PluginCall[] }> {
  const calls: PluginCall[] = [];
  let result = first;
  for (const [position, own] of transforms.entries()) {
    const { document } = result;
    const call = { hook: hookName('transform', own), failed: false };
    calls.push(call);
    let cause = beginTransform?.(position);
    let edit: Edit | undefined;
    try {
      const given = cause ? {} : await own.apply(Object.freeze(structuredClone(document)));
      const differs = (form: keyof Texts): boolean => (given[form] ?? document[form]) !== document[form];
      if (differs('text') || differs('markdown')) edit = await completed(given, document.url);
    } catch (error) {
      cause = messageOf(error);
    }
    if (cause !== undefined) {
      call.failed = true;
      return { result: { reason: 'unreadable', detail: `the transform ${own.name} failed: ${cause}` }, calls };
    }
    if (edit) result = await edited(edit);
  }
  return { result, calls };
}
