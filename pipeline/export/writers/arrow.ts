import { setImmediate } from 'node:timers/promises';
import type { Data, DataType, List, Utf8 } from 'apache-arrow';
import { EscapedText } from '../../corpus/records/document-line.ts';
import type { Columns, FieldType } from '../../corpus/records/fields.ts';
import type { OpenShard, Sink, Writer } from './writer.ts';

type Arrow = typeof import('apache-arrow');

function typeOf({ Field, Float64, Int32, List, Utf8 }: Arrow, type: FieldType): DataType {
  if (type.endsWith('integer')) return new Int32();
  if (type === 'optional number') return new Float64();
  return type === 'strings' ? new List(new Field('item', new Utf8(), true)) : new Utf8();
}

function offsetsOf(lengths: number[]): Int32Array {
  const offsets = new Int32Array(lengths.length + 1);
  for (const [row, length] of lengths.entries()) offsets[row + 1] = offsets[row] + length;
  return offsets;
}

/** Written by hand, since Arrow's own builder encodes each string into an array of its own and then copies it. */
function stringData({ makeData, Utf8 }: Arrow, values: (string | EscapedText | null)[]): Data<Utf8> {
  let room = 0;
  for (const value of values) room += value instanceof EscapedText ? value.bytes.length : 3 * (value?.length ?? 0);
  const bytes = Buffer.allocUnsafe(room);
  const valueOffsets = new Int32Array(values.length + 1);
  const nullBitmap = new Uint8Array(Math.ceil(values.length / 8));
  let nullCount = 0;
  let end = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === null) nullCount++;
    else nullBitmap[row >>> 3] |= 1 << (row & 7);
    if (value) end = value instanceof EscapedText ? value.writeTo(bytes, end) : end + bytes.write(value, end);
    valueOffsets[row + 1] = end;
  }
  const data = bytes.subarray(0, end);
  return makeData({ type: new Utf8(), length: values.length, nullCount, nullBitmap, valueOffsets, data });
}

function columnData(library: Arrow, type: FieldType, values: unknown[]): Data {
  const { makeData, vectorFromArray, Int32 } = library;
  if (type === 'integer')
    return makeData({ type: new Int32(), length: values.length, data: Int32Array.from(values as number[]) });
  if (type === 'optional number' || type === 'optional integer')
    return vectorFromArray(values, typeOf(library, type)).data[0];
  if (type !== 'strings') return stringData(library, values as (string | EscapedText | null)[]);
  const lists = values as string[][];
  return makeData({
    type: typeOf(library, type) as List,
    length: lists.length,
    valueOffsets: offsetsOf(lists.map((list) => list.length)),
    child: stringData(library, lists.flat()),
  });
}

/** The Arrow IPC file format, a record batch at a time. */
async function open(sink: Sink, columns: Columns): Promise<OpenShard> {
  const library = await import('apache-arrow');
  const { Field, makeData, RecordBatch, RecordBatchFileWriter, Schema, Struct } = library;
  const schema = new Schema(
    columns.map(([name, type]) => new Field(name, typeOf(library, type), type.startsWith('optional'))),
  );
  const writer = new RecordBatchFileWriter().reset(undefined, schema);
  const piped = (async () => {
    for await (const bytes of writer) sink(bytes);
  })();
  // A failure to write is thrown by whichever of `add` and `finish` awaits it next.
  piped.catch(() => {});
  return {
    async add({ rows }) {
      const children = columns.map(([name, type]) =>
        columnData(
          library,
          type,
          rows.map((row) => row.escaped?.[name] ?? row[name]),
        ),
      );
      writer.write(
        new RecordBatch(schema, makeData({ type: new Struct(schema.fields), length: rows.length, children })),
      );
      // The writer has no backpressure: give the sink its turn.
      await Promise.race([piped, setImmediate()]);
    },
    finish() {
      writer.finish();
      return piped;
    },
  };
}

export const arrow = { name: 'arrow' as const, hasSchema: true, open } satisfies Writer;
