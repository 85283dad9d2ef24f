import type { CatalogRun } from '../catalog/catalog.ts';
import { AS_LISTED, census, countOf, fatesOf, type Group } from '../catalog/pages.ts';
import { visitAgain } from '../catalog/tries.ts';
import type { PluginCall } from '../corpus/records/documents-file.ts';

/** One failure is a bad document, even if it is the only one of its kind. */
const LEAST_IN_CORPUS = 2;
/** Among a night's few new documents, some broken files are no sign that the plug-in is broken. */
const LEAST_AMONG_NEW = 20;

/** Throws if a format, transform or filter of a plug-in failed on most documents. Otherwise it tells of those that it failed on. */
export function judgePlugins({ catalog, options, emit }: CatalogRun): void {
  if (options.plugins.length === 0) return;
  const groups = census(catalog);
  /** The last raw segment that a run has got through this check. Later ones are new. */
  const lastPassed = catalog.setting<number>('plugins passed') ?? 0;
  const callsOf = ({ remarks }: Group): PluginCall[] => remarks.pluginCalls ?? [];

  const messages: string[] = [];
  for (const hook of new Set(groups.flatMap(callsOf).map((call) => call.hook))) {
    const called = groups.filter((group) => callsOf(group).some((call) => call.hook === hook));
    const hasFailed = (group: Group): boolean => callsOf(group).some((call) => call.hook === hook && call.failed);
    const failed = called.filter(hasFailed);
    if (failed.length === 0) continue;
    const [{ page, drop }] = fatesOf(catalog, `where kind = ? order by ${AS_LISTED} limit 1`, failed[0].kind);
    const example = `${page.url} (${drop?.detail})`;
    const shareOf = (some: Group[]): [number, number] => [countOf(some, hasFailed), countOf(some, () => true)];
    const stopIfMost = (some: Group[], least: number, noun: string): void => {
      const [failures, calls] = shareOf(some);
      if (failures < least || failures <= calls / 2) return;
      // The cause may pass, as when a service was down.
      visitAgain(
        catalog,
        failed.map((group) => group.page.segment as number),
      );
      throw new Error(
        `${hook} failed on ${failures} of ${calls} ${noun}, such as ${example}. The export is as it was. Mend the plug-in, or go without by --unset plugin.`,
      );
    };
    stopIfMost(called, LEAST_IN_CORPUS, 'documents');
    stopIfMost(
      called.filter((group) => (group.page.segment as number) > lastPassed),
      LEAST_AMONG_NEW,
      'new documents',
    );
    messages.push(`${hook} failed on ${shareOf(called).join(' of ')} documents, which are dropped. One is ${example}.`);
  }
  for (const message of messages) emit({ type: 'notice', code: 'plugin-failed', message });
  catalog.set('plugins passed', catalog.parts().at(-1)?.segment ?? 0);
}
