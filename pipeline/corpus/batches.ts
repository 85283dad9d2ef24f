/**
 * A step that is done for several small items in a row finds its code still in the processor's caches. With more than
 * these, the items themselves no longer fit there.
 */
export const BATCH = { items: 32, bytes: 2 ** 18 };

/** Items a few at a time, in their order. */
export async function* inBatches<T>(items: AsyncIterable<T>, bytesOf: (item: T) => number): AsyncGenerator<T[]> {
  let batch: T[] = [];
  let bytes = 0;
  for await (const item of items) {
    bytes += bytesOf(item);
    if (batch.push(item) < BATCH.items && bytes < BATCH.bytes) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}
