import { existsSync } from 'node:fs';
import { writeAtomic } from '../corpus/files/atomic.ts';
import { matchesTrailer } from '../corpus/files/checksum.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { readLines } from '../corpus/files/lines.ts';
import { documentId, sha256 } from '../corpus/records/document.ts';
import { type Change, exportedDocuments } from '../corpus/records/exported.ts';
import { FORMAT_VERSION } from '../corpus/version.ts';
import { changeNumbers, changePath, doubtLedger, lastLedgerPath } from '../export/changes/ledger.ts';
import { type Damage, type Inspection, isTouched } from './damage.ts';
import { matchesCheckpoint } from './derived.ts';

function isSound(line: Buffer): boolean {
  try {
    const change: Change = JSON.parse(line.toString());
    if (change.id !== documentId(change.url)) return false;
    return change.op === 'delete' || (change.op === 'upsert' && change.content_hash === sha256(change.text));
  } catch {
    return false;
  }
}

async function hasOnlySoundLines(path: string): Promise<boolean> {
  for await (const lines of readLines(path)) if (!lines.every(isSound)) return false;
  return true;
}

function keepSoundLines(path: string): Promise<void> {
  return writeAtomic(path, async (output) => {
    for await (const lines of readLines(path)) for (const line of lines.filter(isSound)) output.line(line);
  });
}

async function exportedUrls(layout: Layout): Promise<string[]> {
  const urls: string[] = [];
  for await (const { url } of exportedDocuments(layout)) urls.push(url);
  return urls;
}

/**
 * Of the change files, and of the ledger that sums them up. An index may have applied a change file before it was
 * damaged, or after. So every document that it may now hold wrongly is announced again.
 */
export async function* changesDamage(inspection: Inspection): AsyncGenerator<Damage> {
  const { layout, format } = inspection;
  const damaged: string[] = [];
  for (const path of changeNumbers(layout).map((number) => changePath(layout, number))) {
    if (isTouched(inspection, path) && !(matchesCheckpoint(inspection, path) ?? (await hasOnlySoundLines(path))))
      damaged.push(path);
  }
  const ledger = lastLedgerPath(layout);
  const isLedgerDamaged = format === FORMAT_VERSION && isTouched(inspection, ledger) && !matchesTrailer(ledger);

  let mending: Promise<void> | undefined;
  const mendAll = async (): Promise<void> => {
    for (const path of damaged) await keepSoundLines(path);
    // The user may have deleted the change files that were applied. Then only the export tells what they announced.
    const isWitness = existsSync(ledger) && !isLedgerDamaged;
    await doubtLedger(layout, isWitness ? null : await exportedUrls(layout));
  };
  const mend = async (done: string): Promise<string> => {
    mending ??= mendAll();
    await mending;
    return done;
  };
  for (const path of damaged) {
    yield {
      path,
      problem: 'is cut short or altered',
      remedy: 'Restore it from a backup. Or run corpusmill export: the next change file announces again what it lost.',
      mend: () => mend('Its broken lines are taken out, and the next change file announces again what it lost.'),
    };
  }
  if (!isLedgerDamaged) return;
  const remedy = 'Run corpusmill export, which builds it again from the change files.';
  yield { path: ledger, problem: 'does not match its checksum', remedy, mend: () => mend('It is built again.') };
}
