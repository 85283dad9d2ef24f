import { pageRecordSync } from '../corpus/warc/write.ts';
import { type Packed, pack, type SealTask, unpack } from './seal.ts';

/** The entry point of a `Sealer`'s threads. */
export default function seal({ heads, bodies }: SealTask): Packed {
  return pack(unpack(bodies).map((body, at) => pageRecordSync({ body, ...heads[at].page }, heads[at].status)));
}
