import type { Writer } from './writer.ts';

const NEWLINE = Buffer.from('\n');

export const jsonl = {
  name: 'jsonl' as const,
  open: async (sink) => ({
    add({ lines }) {
      for (const line of lines) {
        sink(line);
        sink(NEWLINE);
      }
    },
    finish() {},
  }),
} satisfies Writer;
