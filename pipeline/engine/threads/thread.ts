import { layoutOf } from '../../corpus/files/layout.ts';
import type { Unit, UnitName } from '../../corpus/run/units.ts';

export interface Task {
  name: UnitName;
  root: string;
  input: unknown;
  /** Shared with the main thread: the document that the unit is at, or -1. */
  position: Int32Array;
}

/** Loaded on demand: a night on which nothing is extracted need not load the extractors. */
const UNITS: Record<UnitName, () => Promise<Unit<never>>> = {
  extract: async () => (await import('../../extract/unit.ts')).extractSegment,
  judge: async () => (await import('../../filter/unit.ts')).judgePart,
  sign: async () => (await import('../../dedup/sign-unit.ts')).signPart,
  buckets: async () => (await import('../../dedup/buckets-unit.ts')).findBuckets,
  shard: async () => (await import('../../export/shard-unit.ts')).writeShard,
};

/** The entry point of a worker thread. */
export default async function runUnit({ name, root, input, position }: Task): Promise<void> {
  const unit = await UNITS[name]();
  await unit(input as never, { layout: layoutOf(root), step: (index) => Atomics.store(position, 0, index ?? -1) });
}
