// The gate stands between a run's answers and the page list from which every export is made. It compares each changed
// page's two versions under today's options and code. So only what the sites did is judged, and not what the user did.

import { isExported, lastPosition } from '../catalog/log.ts';
import { remarksOf } from '../catalog/pages.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Notice } from '../corpus/run/notices.ts';
import type { Verdict } from '../crawl/complete.ts';
import type { CorpusRun, CrawlRun } from '../crawl/context.ts';
import type { CrawlPass } from '../crawl/frontier/merge-link.ts';
import type { Ending } from '../crawl/problems.ts';
import { isFetchable, metWall, wasReplaced } from '../crawl/state/lifecycle.ts';
import type { Doubt } from '../crawl/state/schema.ts';
import type { PageFilter, State } from '../crawl/state/state.ts';
import { proposePageList } from '../crawl/store/publish-page-list.ts';
import { VersionTexts } from '../dedup/version-texts.ts';
import { takeCensus, witnessesOn } from './census.ts';
import { type ChangedPage, changedPages, type Trial } from './changed-pages.ts';
import { FLOOR } from './floor.ts';
import { badNights, HostNight, isDoubtful } from './hosts.ts';
import { Comparison, type Loss } from './losses.ts';
import { doubtNotices, problemsWith } from './messages.ts';

/** A verdict, with what the run is to say of it. It is not final if it names `witnesses` that can still be asked. */
export interface Ruling extends Verdict {
  witnesses: string[];
  notices: Notice[];
}

/** With `--allow-mass-delete` the only question is whether the pages behind a wall go too. */
async function inQuestion({ options }: CrawlRun, state: State, { number }: CrawlPass): Promise<PageFilter> {
  if (options.allowMassDelete) return metWall(number);
  // No index serves the `or`.
  return (await state.hasPage(metWall(number))) ? (eb) => eb.or([wasReplaced(eb), metWall(number)(eb)]) : wasReplaced;
}

/** Writes the page list as the latest answers would have it, and gives the run with which the stages try it out. */
export async function trialRun(run: CorpusRun, state: State): Promise<CorpusRun> {
  await proposePageList(run.layout, state, run.sites);
  return { ...run, proposed: true };
}

/** Null if there is nothing to judge. What lies on disk is as its owner left it, so only a mass delete counts there. */
export function proposePages(run: CorpusRun, pass: CrawlPass): Promise<CorpusRun | null> {
  return run.useState(async (state) => {
    const changed = await inQuestion(run, state, pass);
    const isFetched = await state.hasPage((eb) => eb.and([changed(eb), isFetchable(eb)]));
    return isFetched || (await state.countPages(changed)) >= FLOOR.documents ? trialRun(run, state) : null;
  });
}

function byHost(pages: ChangedPage[]): Map<string, ChangedPage[]> {
  const hosts = new Map<string, ChangedPage[]>();
  for (const page of pages) {
    if (!hosts.has(page.host)) hosts.set(page.host, []);
    hosts.get(page.host)?.push(page);
  }
  return hosts;
}

async function hostNights(trial: Trial, pass: CrawlPass, texts: VersionTexts): Promise<HostNight[]> {
  const { run } = trial;
  const changed = await changedPages(trial, await inQuestion(run, trial.state, pass));
  const all = Comparison.ofAll((version) => texts.wordsOf(version), changed);
  const hosts = new Map<string, HostNight>();
  for (const [name, pages] of byHost(changed)) {
    run.signal.throwIfAborted();
    hosts.set(name, new HostNight(name, pages, all.ofHost(pages)));
  }
  if ([...hosts.values()].some(({ losses }) => losses.size > 0)) {
    for (const [name, census] of await takeCensus(trial, pass)) {
      if (!hosts.has(name)) hosts.set(name, new HostNight(name, [], all));
      hosts.get(name)?.weigh(census);
    }
  }
  return [...hosts.values()];
}

function withhold({ run }: Trial, ruling: Ruling, page: ChangedPage, cause: Failure, doubt: Doubt): void {
  const { optOuts } = page.after < 0 || page.redirects ? { optOuts: [] } : remarksOf(run.catalog, page.after);
  ruling.withheld.set(page.url, { cause: { ...cause, detail: `withheld: ${cause.detail}` }, optOuts });
  if (page.isFetched && (page.isAtStake || page.startsDetour)) ruling.findings.set(page.url, doubt);
}

/** On a host that has a bad night, only the answers with a sound text of their own are taken. */
async function ruleOnBadHosts(trial: Trial, { number }: CrawlPass, hosts: HostNight[], ruling: Ruling): Promise<void> {
  if (hosts.length === 0) return;
  const isNew: PageFilter = (eb) => eb.and({ first_run: number, status: 'fetched' }).and('prior', 'is', null);
  const added = byHost(await changedPages(trial, isNew));
  for (const { name, pages, losses, comparison } of hosts) {
    for (const page of [...pages, ...(added.get(name) ?? [])]) {
      const cause = page.isWalled ? null : (losses.get(page)?.cause ?? comparison.doubtAbout(page));
      if (cause) withhold(trial, ruling, page, cause, 'withheld');
    }
  }
}

/** Elsewhere a loss is carried out. But a doubtful one needs a second answer, and one that broke off never counts. */
function ruleOnSoundHosts(trial: Trial, hosts: HostNight[], rotten: Set<HostNight>, ruling: Ruling): void {
  const held: [ChangedPage, Loss][] = [];
  const taken: [ChangedPage, Loss][] = [];
  for (const host of hosts) {
    for (const [page, loss] of host.losses) {
      if (page.isWalled || !page.isFetched) continue;
      const needsSecond = isDoubtful(page, loss) || rotten.has(host);
      if (loss.kind === 'cut-off' || (needsSecond && page.doubt !== 'seen')) {
        withhold(trial, ruling, page, loss.cause, 'seen');
        held.push([page, loss]);
      } else if (host.isCollapse(page, loss)) {
        ruling.findings.set(page.url, 'taken');
        taken.push([page, loss]);
      } else {
        ruling.findings.set(page.url, loss.kind === 'vanished' && !host.isChurning ? 'gone' : 'left');
      }
    }
  }
  ruling.notices = doubtNotices(held, taken);
}

async function ruleOn(trial: Trial, { pass, cap, fetched }: Ending, texts: VersionTexts): Promise<Ruling> {
  const ruling: Ruling = {
    withheld: new Map(),
    abandoned: [],
    findings: new Map(),
    problems: [],
    witnesses: [],
    notices: [],
  };
  const hosts = await hostNights(trial, pass, texts);
  const isStored: PageFilter = (eb) => eb('record', 'is not', null).and('barred', 'is', null);
  // Counting takes a scan of all pages, and matters only beside a loss.
  const stored = hosts.some(({ losses }) => losses.size > 0) ? await trial.state.countPages(isStored) : 0;
  const { alone, together, rotten } = badNights(hosts, stored);
  const bad = new Set([...alone, ...together]);
  if (trial.run.options.allowMassDelete)
    return { ...ruling, abandoned: [...bad].flatMap(({ losses }) => [...losses.keys()].map(({ url }) => url)) };

  for (const host of fetched ? [...bad, ...rotten] : []) {
    const wanted = host.isDecaying ? 0 : host.witnessesWanted(cap !== null);
    if (wanted > 0) ruling.witnesses.push(...(await witnessesOn(trial, pass, host.name, wanted)));
  }
  await ruleOnBadHosts(trial, pass, [...bad], ruling);
  const sound = hosts.filter((host) => !bad.has(host));
  ruleOnSoundHosts(trial, sound, new Set(rotten), ruling);
  for (const { url } of hosts.flatMap(({ back }) => back))
    if (!ruling.withheld.has(url)) ruling.findings.set(url, 'back');
  return { ...ruling, problems: problemsWith(alone, together) };
}

/** Decides what of a run's changes is withheld, once the stages have tried out the proposed page list. */
export async function judgeProposal(run: CorpusRun, ending: Ending): Promise<Ruling> {
  const { catalog } = run;
  // Where nothing has been exported yet, all that would be is at stake.
  const isFirst = lastPosition(catalog, 'documents') === 0;
  const texts = new VersionTexts(catalog.layout, catalog.parts());
  try {
    return await run.useState((state) =>
      ruleOn({ run, state, isExported: (url) => isFirst || isExported(catalog, url) }, ending, texts),
    );
  } finally {
    texts.close();
  }
}
