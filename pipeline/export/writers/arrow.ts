import { setImmediate } from 'node:timers/promises';
import {
  type Data,
  type DataType,
  Field,
  Int32,
  List,
  makeData,
  RecordBatch,
  RecordBatchFileWriter,
  Schema,
  Struct,
  Utf8,
} from 'apache-arrow';
import { COLUMNS, type ColumnType, type FormatWriter, type Sink } from './columns.ts';

const STRINGS = new List(new Field('item', new Utf8(), true));
const TYPES: Record<ColumnType, DataType> = {
  string: new Utf8(),
  'optional string': new Utf8(),
  integer: new Int32(),
  strings: STRINGS,
};
const SCHEMA = new Schema(COLUMNS.map(([name, type]) => new Field(name, TYPES[type], type === 'optional string')));

function offsetsOf(lengths: number[]): Int32Array {
  const offsets = new Int32Array(lengths.length + 1);
  for (const [row, length] of lengths.entries()) offsets[row + 1] = offsets[row] + length;
  return offsets;
}

/** Arrow's own builder encodes each string into an array of its own, then copies it. */
function stringData(values: (string | null)[]): Data<Utf8> {
  const valueOffsets = offsetsOf(values.map((value) => Buffer.byteLength(value ?? '')));
  const data = Buffer.alloc(valueOffsets[values.length]);
  const nullBitmap = new Uint8Array(Math.ceil(values.length / 8));
  let nullCount = 0;
  for (const [row, value] of values.entries()) {
    if (value === null) nullCount++;
    else nullBitmap[row >>> 3] |= 1 << (row & 7);
    if (value) data.write(value, valueOffsets[row]);
  }
  return makeData({ type: new Utf8(), length: values.length, nullCount, nullBitmap, valueOffsets, data });
}

function columnData(type: ColumnType, values: unknown[]): Data {
  if (type === 'integer')
    return makeData({ type: new Int32(), length: values.length, data: Int32Array.from(values as number[]) });
  if (type !== 'strings') return stringData(values as (string | null)[]);
  const lists = values as string[][];
  return makeData({
    type: STRINGS,
    length: lists.length,
    valueOffsets: offsetsOf(lists.map((list) => list.length)),
    child: stringData(lists.flat()),
  });
}

/** The Arrow IPC file format, a record batch at a time. */
export function openWriter(sink: Sink): FormatWriter {
  const writer = new RecordBatchFileWriter().reset(undefined, SCHEMA);
  const piped = (async () => {
    for await (const bytes of writer) sink(bytes);
  })();
  // A failure to write is thrown by whichever of the two awaits it next.
  piped.catch(() => {});
  return {
    async add({ documents }) {
      const children = COLUMNS.map(([name, type]) =>
        columnData(
          type,
          documents.map((document) => document[name]),
        ),
      );
      writer.write(
        new RecordBatch(SCHEMA, makeData({ type: new Struct(SCHEMA.fields), length: documents.length, children })),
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
