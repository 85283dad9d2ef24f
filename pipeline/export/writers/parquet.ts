import type { SchemaElement } from 'hyparquet-writer';
import { COLUMNS, type FieldType } from '../../corpus/records/document.ts';
import type { OpenShard, Sink, Writer } from './writer.ts';

function elementsOf(name: string, type: FieldType): SchemaElement[] {
  const text = { type: 'BYTE_ARRAY', converted_type: 'UTF8' } as const;
  if (type === 'integer') return [{ name, type: 'INT32', repetition_type: 'REQUIRED' }];
  if (type === 'optional number') return [{ name, type: 'DOUBLE', repetition_type: 'OPTIONAL' }];
  if (type !== 'strings') return [{ name, ...text, repetition_type: type === 'string' ? 'REQUIRED' : 'OPTIONAL' }];
  return [
    { name, converted_type: 'LIST', repetition_type: 'REQUIRED', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    { name: 'element', ...text, repetition_type: 'OPTIONAL' },
  ];
}

const SCHEMA: SchemaElement[] = [
  { name: 'root', num_children: COLUMNS.length },
  ...COLUMNS.flatMap(([name, type]) => elementsOf(name, type)),
];

/** A row group for each batch. The compressed shard stays in memory until its footer is written. */
async function open(sink: Sink): Promise<OpenShard> {
  const { ByteWriter, ParquetWriter } = await import('hyparquet-writer');
  const bytes = new ByteWriter();
  // The least and greatest text of a row group help no query.
  const writer = new ParquetWriter({ writer: bytes, schema: SCHEMA, statistics: false });
  return {
    add: ({ documents }) =>
      writer.write({
        columnData: COLUMNS.map(([name]) => ({ name, data: documents.map((document) => document[name]) })),
        rowGroupSize: documents.length,
      }),
    async finish() {
      await writer.finish();
      sink(bytes.getBytes());
    },
  };
}

export const parquet = { name: 'parquet' as const, open } satisfies Writer;
