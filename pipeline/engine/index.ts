import type { Layout } from '../corpus/files/layout.ts';
import type { Executor } from '../corpus/run/units.ts';
import type { CrawlRun } from '../crawl/context.ts';
import { type FetchAll, fetchAll } from '../crawl/fetch/fetch-all.ts';
import { openSqliteState } from '../crawl/state/sqlite.ts';
import type { PluginFiles } from '../plugins/load.ts';
import { onThreads } from './threads/executor.ts';

/** Where a command's work is done and its state is kept: on this machine, or in a cluster. */
export interface Engine extends Pick<CrawlRun, 'executor' | 'useState'> {
  fetchAll: FetchAll;
  /** Called once the corpus is locked and its configuration is written. */
  begin(): Promise<void>;
  /** Harmless to call twice. */
  close(): Promise<void>;
}

export type OpenExecutor = (
  root: string,
  pluginFiles: PluginFiles,
  signal: AbortSignal,
) => Executor & { close(): Promise<void> };

export function oneMachine(
  layout: Layout,
  pluginFiles: PluginFiles,
  signal: AbortSignal,
  openExecutor = onThreads,
): Engine {
  const executor = openExecutor(layout.root, pluginFiles, signal);
  return {
    executor,
    fetchAll,
    async useState(work) {
      const state = await openSqliteState(layout.state, 'write');
      return work(state).finally(() => state.close());
    },
    begin: async () => {},
    close: () => executor.close(),
  };
}
