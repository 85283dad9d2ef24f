import { existsSync } from 'node:fs';
import { counted } from '../../corpus/counted.ts';
import { cachePath, readCached, stepKey, writeCached } from '../../corpus/files/cache.ts';
import { fileUrl } from '../../corpus/files/layout.ts';
import { normalizeText, wellFormed } from '../../corpus/parsing/text.ts';
import type { ReferenceFile } from '../../corpus/records/reference.ts';
import type { Run } from '../../corpus/run/context.ts';
import { publishedUrl } from '../../corpus/urls/credentials.ts';
import { maskOf } from '../../masks/index.ts';
import { exportedDocument } from '../../rows/exported.ts';
import { readTexts } from '../../rows/index.ts';
import { Provenance } from '../../rows/provenance.ts';
import { plainField } from '../../rows/row.ts';
import { SignatureWriter, signaturesFile, signText } from '../signed.ts';
import { subjectOf } from '../subject.ts';
import { tokenize } from '../tokens.ts';
import { wordingOf } from '../wording.ts';
import { WordingWriter, wordingsFile } from './wordings.ts';

/** A reference is searched a batch at a time, so memory does not follow its size. */
const BATCH = { texts: 1 << 16, characters: 2 ** 30 };

/** What is kept of a batch beside its signed texts. */
export interface Batch {
  urls: string[];
}

/** Signs a file of `--against`, unless that is done. Gives the names of its batches, which are signed as parts are. */
export async function signReference(run: Run, file: ReferenceFile): Promise<string[]> {
  const { layout, options, signal } = run;
  const { maxBytes, maskPii } = options;
  const stem = `reference-${stepKey('sign', file.sha256, file.name, file.columns, maxBytes, maskPii, options.mask)}`;
  const baseOf = (name: string): string => cachePath(layout, 'against', name);
  const list = baseOf(`${stem}-0.all`);
  const before = readCached<string[]>(list, []);
  if (
    [list, ...before.map(baseOf).flatMap((base) => [base, signaturesFile(base), wordingsFile(base)])].every(existsSync)
  )
    return before;

  const batches = readTexts(file.path, { maxBytes: options.maxBytes, columns: file.columns });
  // Our documents are masked, so their copies must be too.
  const mask = maskOf(options) ?? String;
  const failures = { count: 0, first: '' };
  let hasMore = true;
  const fill = async (signed: SignatureWriter, wordings: WordingWriter, { urls }: Batch): Promise<void> => {
    for (let characters = 0; urls.length < BATCH.texts && characters < BATCH.characters; ) {
      signal.throwIfAborted();
      const { done, value: batch } = await batches.next();
      hasMore = !done;
      if (done) return;
      for (const found of batch) {
        if ('failure' in found) {
          if (failures.count++ === 0) failures.first = found.failure.detail;
          continue;
        }
        const { own, nested } = new Provenance(found.row).urls(fileUrl(file.name), found.text);
        const exported = exportedDocument(found.row);
        const text = mask(exported?.text ?? wellFormed(normalizeText(found.text)));
        const subject = subjectOf({
          title: mask(plainField(found.row, 'title') ?? ''),
          markdown: mask(exported?.markdown ?? ''),
        });
        const tokens = tokenize(text);
        signed.add(signText(text, subject, tokens));
        wordings.addWording(urls.length, wordingOf(text, exported?.fetched_at ?? null, tokens));
        urls.push(publishedUrl(nested ?? own));
        characters += text.length;
      }
    }
  };
  const names: string[] = [];
  try {
    while (hasMore) {
      const name = `${stem}-${names.length}`;
      const [signed, batch] = [new SignatureWriter(baseOf(name)), { urls: [] }];
      const wordings = new WordingWriter(wordingsFile(baseOf(name)));
      try {
        await fill(signed, wordings, batch);
        await signed.commit();
        await wordings.commit();
      } finally {
        await Promise.all([signed.discard(), wordings.discard()]);
      }
      await writeCached(baseOf(name), batch);
      names.push(name);
    }
  } finally {
    await batches.return(undefined);
  }
  if (failures.count > 0) {
    const message = `--against leaves out ${counted(failures.count, 'place')} in ${file.path}, such as ${failures.first}.`;
    run.emit({ type: 'notice', code: 'reference-skipped', message });
  }
  await writeCached(list, names);
  return names;
}
