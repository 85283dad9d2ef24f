import { REASONS, type Reason } from '../../../corpus/records/reasons.ts';
import type { ReportData, Trouble, Warning } from '../data.ts';
import { isNotable } from '../notable.ts';
import { advice, WITHHELD_ADVICE } from './advice.ts';
import { type Child, counted, el, figure, percent } from './dom.ts';

interface Finding {
  /** The section that shows more. */
  target: string;
  headline: string;
  /** May hold names of hosts, and so is only ever text. */
  facts?: string;
  advice: string;
}

/** Each follows a number of URLs. */
const HEADLINES: Record<Trouble, string> = {
  withheld: 'withheld from a mass delete',
  failed: 'failed',
  walled: 'behind a wall',
  gone: 'gone',
  refused: 'refused',
  disallowed: 'disallowed by robots.txt',
  empty: 'with little or no text',
};

function troubleFinding({ trouble, count, exported, reasons, hosts, moreHosts }: Warning): Finding {
  const places = hosts.map(({ host, count, tried }) => `${figure(count)} of ${figure(tried)} on ${host}`);
  if (moreHosts > 0) places.push(`and some on ${counted(moreHosts, 'more host')}`);
  const causes = reasons.map(([reason, count]) => `${reason} (${figure(count)})`);
  const facts = [
    places.length > 0 && `${places.join(', ')}.`,
    (trouble === 'withheld' || trouble === 'failed' || trouble === 'refused') && `Cause: ${causes.join(', ')}.`,
    exported > 0 && `The export holds the last good version of ${figure(exported)}.`,
  ];
  return {
    target: 'hosts',
    headline: `${counted(count, 'URL')} ${HEADLINES[trouble]}`,
    facts: facts.filter(Boolean).join(' '),
    advice: trouble === 'withheld' ? WITHHELD_ADVICE : REASONS[reasons[0][0]].advice,
  };
}

function findingsOf({ counts, warnings, flags, optedOut }: ReportData): Finding[] {
  const findings = warnings.map(troubleFinding);
  const add = (target: string, headline: string, advice: string): void =>
    void findings.push({ target, headline, advice });
  const lost = (reason: Reason): number => counts.dropped[reason] ?? 0;

  if (counts.exported === 0) {
    const advice = counts.urls > 0 ? 'The funnel says where each URL went.' : 'No URL or file was found.';
    findings.unshift({ target: 'funnel', headline: 'Nothing was exported', advice });
  }
  if (lost('not-reached') > 0)
    add('funnel', `${counted(lost('not-reached'), 'URL')} not reached`, REASONS['not-reached'].advice);
  for (const [reason, target, words] of [
    ['noindex', 'funnel', 'marked noindex'],
    ['duplicate', 'funnel', 'exact copies'],
    ['near-duplicate', 'pairs', 'near-duplicates'],
  ] as const) {
    if (isNotable(lost(reason), counts.fetched))
      add(target, `${percent(lost(reason), counts.fetched)} of pages are ${words}`, REASONS[reason].advice);
  }
  // Many small losses, or the user's own filters, can add up to most of the corpus.
  if (findings.length === 0 && counts.exported < counts.urls / 2) {
    const share = percent(counts.urls - counts.exported, counts.urls);
    add('funnel', `${share} of URLs were dropped`, 'The funnel says where each went.');
  }
  const [[flag, flagged] = ['', 0]] = flags;
  if (isNotable(flagged, counts.exported)) {
    const headline = `${percent(flagged, counts.exported)} of documents are flagged ${flag}`;
    add('charts', headline, `\`corpusmill filter --drop-flags ${flag}\` leaves them out.`);
  }
  const optOuts = Math.max(optedOut.train, optedOut.rag);
  if (optOuts > 0) {
    const purpose = optedOut.train === optOuts ? 'train' : 'rag';
    const advice = `\`corpusmill filter --purpose ${purpose}\` leaves them out.`;
    add('hosts', `${counted(optOuts, 'document')} with an AI opt-out`, advice);
  }
  return findings;
}

function box(kind: 'problems' | 'findings', heading: string, items: Child[][]): Child {
  const list = el('ul', {}, ...items.map((item) => el('li', {}, ...item)));
  return items.length > 0 && el(`div.notice.${kind}`, {}, el('h2', {}, heading), list);
}

/** What made the run exit with 1, if it did. */
export function problems({ run }: ReportData): Child {
  const items = run.problems.map((problem) => [problem]);
  if (run.moreProblems > 0) items.push([`The run's output has ${figure(run.moreProblems)} more.`]);
  return box('problems', 'This run had problems', items);
}

/** What is worth a look, or else that nothing is. */
export function findings(data: ReportData): Child {
  const items = findingsOf(data).map(({ target, headline, facts, advice: sentence }) => [
    el('a', { href: `#${target}` }, headline),
    facts ? `. ${facts} ` : '. ',
    el('div.advice', {}, ...advice(sentence, data.corpusFlags)),
  ]);
  if (items.length > 0 || data.run.problems.length > 0) return box('findings', 'Worth a look', items);
  const calm = 'No URL failed, met a wall, is withheld or is waiting. Few are gone, refused or without text.';
  return el('div.notice.calm', {}, el('h2', {}, 'Nothing stands out'), el('p', {}, calm));
}
