import { REASONS, type Reason } from '../../../corpus/records/reasons.ts';
import type { ReportData, Trouble, Warning } from '../data.ts';
import { isNotable } from '../notable.ts';
import { advice, WITHHELD_ADVICE } from './advice.ts';
import { type Child, counted, day, el, figure, percent } from './dom.ts';
import { type ListUrls, listLink, type Selection } from './url-filter.ts';
import { warningLines } from './warning-text.ts';

interface Finding {
  /** The section that shows more, or the URLs to list. */
  target: string | Selection;
  headline: string;
  /** Lines that may hold names of hosts, and so are only ever text. */
  facts: string[];
  advice: string;
}

/** Each follows a number of URLs. */
const HEADLINES: Record<Trouble, string> = {
  withheld: 'withheld',
  failed: 'failed',
  walled: 'behind a wall',
  gone: 'gone',
  refused: 'refused',
  disallowed: 'disallowed by robots.txt',
  empty: 'with little or no text',
};

function troubleFinding(warning: Warning, asOf: string | null): Finding {
  const { trouble, count, reasons } = warning;
  return {
    target: { kind: `part:${trouble}`, count },
    headline: `${counted(count, 'URL')} ${HEADLINES[trouble]}`,
    facts: warningLines(warning, asOf),
    advice: trouble === 'withheld' ? WITHHELD_ADVICE : REASONS[reasons[0][0]].advice,
  };
}

function findingsOf({ counts, warnings, flags, optedOut, lastAttempt }: ReportData): Finding[] {
  const findings = warnings.map((warning) => troubleFinding(warning, lastAttempt));
  const facts = lastAttempt ? [`As of ${day(lastAttempt)}.`] : [];
  const add = (target: Finding['target'], headline: string, advice: string): void =>
    void findings.push({ target, headline, facts, advice });
  const lost = (reason: Reason): number => counts.dropped[reason] ?? 0;

  if (counts.exported === 0) {
    const advice = counts.urls > 0 ? 'The funnel says where each URL went.' : 'No URL or file was found.';
    findings.unshift({ target: 'funnel', headline: 'Nothing was exported', facts, advice });
  }
  if (lost('not-reached') > 0)
    add(
      { kind: 'not-reached', count: lost('not-reached') },
      `${counted(lost('not-reached'), 'URL')} not reached`,
      REASONS['not-reached'].advice,
    );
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
    if (flag === 'partial') add('partial', headline, 'Text may be missing from them. Their list says what helps.');
    else add('charts', headline, `\`corpusmill filter --drop-flags ${flag}\` leaves them out.`);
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
export function findings(data: ReportData, list: ListUrls): Child {
  const items = findingsOf(data).map(({ target, headline, facts, advice: sentence }) => [
    typeof target === 'string' ? el('a', { href: `#${target}` }, headline) : listLink(headline, target, list),
    '. ',
    ...facts.map((line) => el('div', {}, `${line} `)),
    el('div.advice', {}, ...advice(sentence, data.corpusFlags)),
  ]);
  if (items.length > 0 || data.run.problems.length > 0) return box('findings', 'Worth a look', items);
  const calm = 'No URL failed, met a wall, is withheld or is waiting. Few are gone, refused or without text.';
  return el('div.notice.calm', {}, el('h2', {}, 'Nothing stands out'), el('p', {}, calm));
}
