import { existsSync } from 'node:fs';
import { removeStore } from '../corpus/files/store.ts';
import type { Sink } from '../export/sink.ts';

/** Keeps the search index and the vectors in step, once a search has built the one or `--embed-model` asks for the other. */
export const searchIndex: Sink = {
  name: 'search',
  async write(run, { earlier }) {
    const { layout, catalog, options } = run;
    if (options.embedModel === null) removeStore(layout.vectors);
    if (options.embedModel === null && !existsSync(layout.search)) return;
    // An endpoint may take hours, and the export must not wait for it. What is erased leaves the index even if they fail.
    await earlier.catch(() => {});
    const { updateIndex } = await import('./update.ts');
    const erasures = JSON.stringify([catalog.setting('erasure'), options.maskPii, options.mask]);
    await updateIndex(run, { waits: true, erasures });
    if (options.embedModel === null) return;
    const { updateVectors } = await import('./embed/update.ts');
    return { embeddings: await updateVectors(run, options.embedModel) };
  },
};
