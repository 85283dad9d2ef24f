// The stream of a .ppt is a tree of records, as [MS-PPT] defines it.

export interface PptRecord {
  type: number;
  /** Its version in the lowest four bits, and its instance above them. */
  head: number;
  data: Buffer;
  /** If it is a container. They take the place of `data`. */
  children?: PptRecord[];
}

export const RECORD = {
  page: 0x3f3,
  textKind: 0xf9f,
  wideText: 0xfa0,
  styles: 0xfa1,
  text: 0xfa8,
  string: 0xfba,
  link: 0xfd7,
  linkedRange: 0xfdf,
  pages: 0xff0,
  action: 0xff2,
  tagData: 0x138b,
  comment: 0x2ee0,
  group: 0xf003,
  shape: 0xf004,
  textBox: 0xf00d,
  childAnchor: 0xf00f,
  anchor: 0xf010,
};
export const CONTAINER = 0xf;
const PERSIST_DIRECTORY = 0x1772;
const MAX_DEPTH = 32;

function recordAt(bytes: Buffer, at: number, depth: number): PptRecord {
  const [head, type] = [bytes.readUInt16LE(at), bytes.readUInt16LE(at + 2)];
  const data = bytes.subarray(at + 8, at + 8 + bytes.readUInt32LE(at + 4));
  if ((head & 0xf) !== CONTAINER || depth > MAX_DEPTH) return { type, head, data };
  return { type, head, data, children: recordsIn(data, depth + 1) };
}

export function recordsIn(bytes: Buffer, depth = 0): PptRecord[] {
  const records: PptRecord[] = [];
  for (let at = 0; at + 8 <= bytes.length; at += 8 + bytes.readUInt32LE(at + 4))
    records.push(recordAt(bytes, at, depth));
  return records;
}

/** A container tells its strings apart by their instances. */
export function stringIn({ children = [] }: PptRecord, instance: number): string | undefined {
  return children.find(({ type, head }) => type === RECORD.string && head >> 4 === instance)?.data.toString('utf16le');
}

function bytesOf({ type, head, data, children }: PptRecord): Buffer {
  const body = children ? Buffer.concat(children.map(bytesOf)) : data;
  return Buffer.concat([Buffer.from(Uint32Array.of(head + type * 0x1_0000, body.length).buffer), body]);
}

/** A record, and all that it contains. */
export const within = (record: PptRecord): PptRecord[] => [record, ...(record.children ?? []).flatMap(within)];

/** The containers that are in force, by their ids: a quick save leaves the earlier ones in the stream. */
export class Presentation {
  readonly containers = new Map<number, PptRecord>();
  readonly #stream: Buffer;
  /** Where the stream states the offset of each. */
  readonly #pointers = new Map<number, number>();

  constructor(stream: Buffer) {
    this.#stream = stream;
    const starts = new Set<number>();
    for (let at = 0; at + 8 <= stream.length; at += 8 + stream.readUInt32LE(at + 4)) {
      starts.add(at);
      if (stream.readUInt16LE(at + 2) !== PERSIST_DIRECTORY) continue;
      const end = Math.min(stream.length, at + 8 + stream.readUInt32LE(at + 4));
      for (let next = at + 8; next + 4 <= end; ) {
        const entry = stream.readUInt32LE(next);
        next += 4;
        for (let n = 0; n < entry >>> 20 && next + 4 <= end; n++, next += 4)
          this.#pointers.set((entry & 0xf_ffff) + n, next);
      }
    }
    for (const [id, pointer] of this.#pointers) {
      const at = stream.readUInt32LE(pointer);
      if (starts.delete(at) && (stream[at] & 0xf) === CONTAINER) this.containers.set(id, recordAt(stream, at, 0));
    }
  }

  /** The stream with the containers as they are now. They are added at its end, so that no other offset changes. */
  written(): Buffer {
    const parts = [this.#stream];
    let end = this.#stream.length;
    for (const [id, container] of this.containers) {
      this.#stream.writeUInt32LE(end, this.#pointers.get(id));
      parts.push(bytesOf(container));
      end += parts[parts.length - 1].length;
    }
    return Buffer.concat(parts);
  }
}
