import type { Layout } from '../corpus/layout.ts';
import { openSqliteState } from '../corpus/state/sqlite.ts';
import type { State } from '../corpus/state/state.ts';
import { restoreState } from './handover.ts';
import { recoverSegments } from './segment-writer.ts';

/** Gives the corpus's one writer the state, mended after whatever ended the last run. */
export async function withState<T>(layout: Layout, work: (state: State) => Promise<T>): Promise<T> {
  const state = await openSqliteState(layout.state, 'write');
  try {
    await restoreState(layout, state);
    await recoverSegments(layout, state);
    return await work(state);
  } finally {
    await state.close();
  }
}
