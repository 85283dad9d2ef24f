// The `.idx` file of Megatron's indexed format, as `megatron/core/datasets/indexed_dataset.py` reads it. All numbers are
// little-endian. Each document is one sequence.

import type { Output } from '../../corpus/files/atomic.ts';
import { DTYPES, type Dtype } from '../../corpus/tokens/token-format.ts';

const MAGIC = 'MMIDIDX\0\0';
const VERSION = 1;

/** `lengths` has the number of tokens of each sequence in the `.bin` file. */
export function writeIndex(output: Output, dtype: Dtype, lengths: number[]): void {
  const scratch = Buffer.alloc(8);
  const write = (value: number, bytes: 1 | 4 | 8): void => {
    scratch.writeUIntLE(value, 0, 6);
    output.write(scratch.subarray(0, bytes));
  };
  output.write(MAGIC);
  write(VERSION, 8);
  write(DTYPES[dtype].code, 1);
  // The number of sequences, and of the bounds between documents, which include the start and the end.
  write(lengths.length, 8);
  write(lengths.length + 1, 8);
  for (const length of lengths) write(length, 4);
  let offset = 0;
  for (const length of lengths) {
    write(offset, 8);
    offset += length * DTYPES[dtype].bytes;
  }
  for (let bound = 0; bound <= lengths.length; bound++) write(bound, 8);
}
