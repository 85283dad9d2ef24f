// A recrawl reads the seeds files and the config file again, and nobody is there to see what it finds. A file may be
// half written, or have a slip in it. So an edit is tried out before it counts, like a night's answers.

import { rmSync } from 'node:fs';
import { leavingUrls } from '../catalog/commit.ts';
import { hostOf } from '../catalog/facets.ts';
import { lastPosition } from '../catalog/log.ts';
import { fateAt } from '../catalog/pages.ts';
import type { Problem } from '../corpus/run/problems.ts';
import { forgetFetchSettings } from '../crawl/complete.ts';
import type { CorpusRun, Edit } from '../crawl/context.ts';
import { applyConfig, settleFrontier } from '../crawl/frontier/plan.ts';
import { withState } from '../crawl/state/open.ts';
import { proposePageList } from '../crawl/store/publish-page-list.ts';
import { type HostLosses, isMass, isMost } from './floor.ts';

/** The stages up to dedup. */
export type Choose = (run: CorpusRun) => Promise<unknown>;

/** By host, how many documents are exported, and how many of them would leave. Opt-outs hold whatever they cost. */
async function departures(given: CorpusRun, choose: Choose): Promise<Map<string, HostLosses>> {
  // Its notices would be of a corpus that may never be.
  const run = { ...given, emit: () => {}, enter: () => {}, proposed: true };
  await withState(
    run,
    (state) =>
      state.tryOut(async (transaction) => {
        const pass = { number: await transaction.runNumber(), startedAt: run.clock.now(), nightly: true };
        await applyConfig(run, transaction, pass);
        await settleFrontier(run, transaction, pass);
        await proposePageList(run.layout, transaction, run.sites, { asBefore: true });
      }),
    { mayStartOver: true },
  );
  await choose(run).finally(() => rmSync(run.layout.proposedPages, { force: true }));

  const { catalog } = run;
  const hosts = new Map<string, HostLosses>();
  const lossesOf = (url: string): HostLosses => {
    if (!hosts.has(hostOf(url))) hosts.set(hostOf(url), { asked: 0, lost: 0 });
    return hosts.get(hostOf(url)) as HostLosses;
  };
  for (const { url } of catalog.each<{ url: string }>('select url from documents_log where digest is not null'))
    lossesOf(url).asked++;
  for (const url of leavingUrls(catalog)) {
    const reason = fateAt(catalog, url)?.drop?.reason;
    if (reason && reason !== 'opt-out') lossesOf(url).lost++;
  }
  return hosts;
}

const total = (hosts: HostLosses[], name: keyof HostLosses): number => hosts.reduce((sum, host) => sum + host[name], 0);

/** A line of a list may stand for one page or a few, and taking such lines out is everyday work. */
const SMALLEST_SITE = 10;

function isMassDelete(hosts: HostLosses[]): boolean {
  const [lost, among] = [total(hosts, 'lost'), total(hosts, 'asked')];
  const losesSite = ({ lost, asked }: HostLosses): boolean =>
    isMass(lost, asked) || (lost >= SMALLEST_SITE && isMost(lost, asked));
  return isMost(lost, among) || isMass(lost, among) || hosts.some(losesSite);
}

/**
 * Decides whether an edit counts. `run` has the files as they are now. Gives the run with which to go on, and the
 * problem if that is not `run`.
 */
export async function judgeEdit(
  run: CorpusRun,
  edit: Edit,
  choose: Choose,
): Promise<{ run: CorpusRun; problem?: Problem }> {
  if (run.options.allowMassDelete || lastPosition(run.catalog, 'documents') === 0) return { run };
  const edited = await departures(run, choose);
  const undone = isMassDelete([...edited.values()]) && (await edit.undone());
  // What would leave without the edit too is the doing of a flag, and goes through.
  const anyway = undone ? await departures(undone, choose) : null;
  const hosts = [...edited].map(([host, { lost, asked }]) => ({ lost: lost - (anyway?.get(host)?.lost ?? 0), asked }));
  if (!undone || !isMassDelete(hosts)) {
    // What a new `render` or `max-bytes` of the file does to the answers is yet to be seen, and is judged with them.
    await run.useState(forgetFetchSettings);
    return { run };
  }
  const message =
    `The edit of ${edit.files.join(' and ')} would delete ${total(hosts, 'lost')} of ${total(hosts, 'asked')} ` +
    'documents, so this run went by what was there before. If the edit is meant, give the next run --allow-mass-delete.';
  return { run: undone, problem: { code: 'edit-withheld', message } };
}
