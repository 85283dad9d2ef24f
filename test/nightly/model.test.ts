import { test } from 'vitest';
import { MODES } from '../dedup/oracle.ts';
import { liveNights } from './model.ts';

/** The modes of `--dedup` share the nights, unless CORPUSMILL_DEDUP picks one. */
const TESTED_MODES = process.env.CORPUSMILL_DEDUP ? [process.env.CORPUSMILL_DEDUP] : MODES;
/** CORPUSMILL_NIGHTS and CORPUSMILL_SEED give a longer or another history. */
const NIGHTS = Math.round(Number(process.env.CORPUSMILL_NIGHTS ?? 30) / TESTED_MODES.length);
const SEED = process.env.CORPUSMILL_SEED ?? 'nights';

test.each(TESTED_MODES)(
  `under --dedup %s, ${NIGHTS} random nights each end as the model, the oracle, a replay and the change files say`,
  { timeout: 60_000 * NIGHTS },
  (dedup) => liveNights({ dedup, length: NIGHTS, seed: SEED }),
);
