import { join } from 'node:path';
import { hexKey } from '../../corpus/files/keys.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { jsonLine, readJsonLines } from '../../corpus/files/lines.ts';
import { Table, writeTable } from '../../corpus/files/table.ts';
import type { Chunk, ChunkChange } from '../../corpus/records/chunk.ts';
import { documentId, sha256 } from '../../corpus/records/document.ts';
import { Feed, LEDGER } from './feed.ts';

/** The chunks of one document: for the first half of each id, the chunk's digest. Both are in hex. */
export type Announced = Map<string, string>;

const DIGITS = { id: 16, digest: 14 };
/** No chunk has this digest, so one that has it in the ledger is announced again. */
const DOUBTED = '0'.repeat(DIGITS.digest);

export function entryOf(chunk: Chunk): [halfId: string, digest: string] {
  return [chunk.id.slice(0, DIGITS.id), sha256(jsonLine(chunk)).slice(0, DIGITS.digest)];
}

/** A row's text is its document's URL, and on a second line its chunks. */
export function rowText(url: string, chunks: Announced): string {
  return `${url}\n${Buffer.from([...chunks].flat().join(''), 'hex').toString('base64')}`;
}

export function readRow(ledger: Table, row: number): { url: string; chunks: Announced } {
  const [url, packed] = ledger.text(row).split('\n');
  const hex = Buffer.from(packed, 'base64').toString('hex');
  const chunks: Announced = new Map();
  for (let at = 0; at < hex.length; at += DIGITS.id + DIGITS.digest)
    chunks.set(hex.slice(at, at + DIGITS.id), hex.slice(at + DIGITS.id, at + DIGITS.id + DIGITS.digest));
  return { url, chunks };
}

/** By the documents' URLs. */
type Documents = Map<string, Announced>;

function apply(documents: Documents, { op, ...chunk }: ChunkChange): void {
  // The URL of a row may have a fragment of its own.
  const url = documentId(chunk.url) === chunk.document_id ? chunk.url : chunk.url.replace(/#[^#]*$/, '');
  const chunks = documents.get(url) ?? new Map();
  if (op === 'upsert') chunks.set(...entryOf(chunk as Chunk));
  else chunks.delete(chunk.id.slice(0, DIGITS.id));
  if (chunks.size > 0) documents.set(url, chunks);
  else documents.delete(url);
}

/** Its rows have no digests, so the next run compares each document's chunks. */
function ledgerOf(documents: Documents): Table {
  const ledger = new Table(LEDGER.columns);
  for (const [url, chunks] of documents) ledger.add([...hexKey(documentId(url)), 0, 0], rowText(url, chunks));
  return ledger;
}

function documentsOf(ledger: Table): Documents {
  const rows = Array.from({ length: ledger.length }, (_, row) => readRow(ledger, row));
  return new Map(rows.map(({ url, chunks }) => [url, chunks]));
}

async function replay(paths: string[]): Promise<Table> {
  const documents: Documents = new Map();
  for (const path of paths)
    for await (const changes of readJsonLines<ChunkChange>(path))
      for (const change of changes) apply(documents, change);
  return ledgerOf(documents);
}

export function chunkFeed(layout: Layout): Feed {
  return new Feed(layout.chunkChanges, join(layout.cache, 'chunk-ledger'), replay);
}

/**
 * Makes the ledger anew from the change files, after damage. A chunk on which they disagree with the ledger, or which
 * only `exported` has, is upserted or deleted by the next change file.
 */
export async function doubtChunkLedger(layout: Layout, exported: AsyncIterable<Chunk> | null): Promise<void> {
  const feed = chunkFeed(layout);
  const replayed = documentsOf(await feed.replay());
  const before: Documents = exported ? new Map() : documentsOf(Table.open(feed.ledgerPath()));
  for await (const chunk of exported ?? []) apply(before, { op: 'upsert', ...chunk });
  const merged: Documents = new Map();
  for (const url of new Set([...replayed.keys(), ...before.keys()])) {
    const [a, b] = [replayed, before].map((documents) => documents.get(url) ?? new Map<string, string>());
    merged.set(url, new Map([...a, ...b].map(([id, digest]) => [id, a.get(id) === b.get(id) ? digest : DOUBTED])));
  }
  await ledgerOf(merged).write(feed.ledgerPath());
}

/** Takes the chunks of some documents out of every change file. Those that are still exported are announced again. */
export async function eraseChunks(layout: Layout, documentIds: ReadonlySet<string>): Promise<void> {
  const feed = chunkFeed(layout);
  if (feed.lastNumber() === 0) return;
  const { number, ledger } = await feed.current();
  const keys = new Set([...documentIds].map((id) => String(hexKey(id))));
  await writeTable(feed.ledgerPath(number), LEDGER.columns, (add) => {
    for (let row = 0; row < ledger.length; row++) {
      const id = ledger.words(row).subarray(LEDGER.id, LEDGER.id + 2);
      if (!keys.has(String(id))) {
        add(ledger.words(row), ledger.text(row));
        continue;
      }
      const { url, chunks } = readRow(ledger, row);
      add([...id, 0, 0], rowText(url, new Map([...chunks.keys()].map((half) => [half, DOUBTED]))));
    }
  });
  await feed.erase((line) => {
    const change: ChunkChange = JSON.parse(line.toString());
    return change.op === 'upsert' && documentIds.has(change.document_id);
  });
}
