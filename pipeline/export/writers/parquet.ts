import type { SchemaElement } from 'hyparquet-writer';
import type { Columns, FieldType } from '../../corpus/records/fields.ts';
import type { OpenShard, Sink, Writer } from './writer.ts';

function elementsOf(name: string, type: FieldType): SchemaElement[] {
  const text = { type: 'BYTE_ARRAY', converted_type: 'UTF8' } as const;
  if (type === 'integer') return [{ name, type: 'INT32', repetition_type: 'REQUIRED' }];
  if (type === 'optional integer') return [{ name, type: 'INT32', repetition_type: 'OPTIONAL' }];
  if (type === 'optional number') return [{ name, type: 'DOUBLE', repetition_type: 'OPTIONAL' }];
  if (type !== 'strings') return [{ name, ...text, repetition_type: type === 'string' ? 'REQUIRED' : 'OPTIONAL' }];
  return [
    { name, converted_type: 'LIST', repetition_type: 'REQUIRED', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    { name: 'element', ...text, repetition_type: 'OPTIONAL' },
  ];
}

/** A row group for each batch. The compressed shard stays in memory until its footer is written. */
async function open(sink: Sink, columns: Columns): Promise<OpenShard> {
  const [{ ByteWriter, ParquetWriter }, snappy] = await Promise.all([import('hyparquet-writer'), import('snappy')]);
  const bytes = new ByteWriter();
  const schema = [
    { name: 'root', num_children: columns.length },
    ...columns.flatMap(([name, type]) => elementsOf(name, type)),
  ];
  // Its own Snappy is JavaScript, and takes several times as long.
  const compressors = { SNAPPY: (page: Uint8Array) => snappy.compressSync(page) };
  // The least and greatest text of a row group help no query.
  const writer = new ParquetWriter({ writer: bytes, schema, compressors, statistics: false });
  return {
    add: ({ rows }) =>
      writer.write({
        columnData: columns.map(([name]) => ({ name, data: rows.map((row) => row[name]) })),
        rowGroupSize: rows.length,
      }),
    async finish() {
      await writer.finish();
      sink(bytes.getBytes());
    },
  };
}

export const parquet = { name: 'parquet' as const, hasSchema: true, open } satisfies Writer;
