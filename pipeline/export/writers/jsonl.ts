import type { FormatWriter, Sink } from './columns.ts';

const NEWLINE = Buffer.from('\n');

export function openWriter(sink: Sink): FormatWriter {
  return {
    add({ lines }) {
      for (const line of lines) {
        sink(line);
        sink(NEWLINE);
      }
    },
    finish() {},
  };
}
