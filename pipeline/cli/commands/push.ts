import { OPTIONS } from '../../options/declarations.ts';
import type { Command } from '../command.ts';
import { formatCounted } from '../terminal.ts';

export const push: Command = {
  name: 'push',
  summary: 'Bring a PostgreSQL table in step with the chunks, and with their vectors if there are any',
  operands: { name: 'URL', least: 1, most: 1 },
  groups: ['push'],
  example: 'corpusmill push postgres://user@db.example/knowledge',
  async run({ operands: [database], flags: { table = OPTIONS.table.default }, session }) {
    const result = await (await import('../../search/push/index.ts')).push({
      ...session,
      emit: session.onEvent,
      database,
      table,
    });
    const { upserts, deletes, vectors } = result;
    const filled = vectors > 0 ? `, ${formatCounted(vectors, 'vector')} added to earlier rows` : '';
    return {
      result,
      lines: [`${table}: ${formatCounted(upserts, 'upsert')}, ${formatCounted(deletes, 'delete')}${filled}.`],
    };
  },
};
