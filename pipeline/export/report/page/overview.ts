import type { Reason } from '../../../corpus/records/reasons.ts';
import type { ReportData } from '../data.ts';
import { counted, el, figure, percent, prose } from './dom.ts';

/** Below this share, a kind of loss or flag is ordinary. */
const NOTABLE_SHARE = 0.1;

type Finding = [applies: boolean, target: string, headline: string, advice: string];

function findingsOf({ counts, flags, optedOut }: ReportData): Finding[] {
  const lost = (...reasons: Reason[]): number =>
    reasons.reduce((sum, reason) => sum + (counts.dropped[reason] ?? 0), 0);
  const notable = (part: number, total: number): boolean => part > NOTABLE_SHARE * total;
  const failed = lost('http-error', 'network-error', 'timeout');
  const blocked = lost('blocked-address');
  const barred = lost('robots');
  const waiting = lost('not-reached');
  const empty = lost('too-short', 'unreadable');
  const near = lost('near-duplicate');
  const [[flag, flagged] = ['', 0]] = flags;
  const optOuts = Math.max(optedOut.train, optedOut.rag);
  // biome-ignore format: one finding a line
  const findings: Finding[] = [
    [counts.exported === 0, 'funnel', 'Nothing was exported', counts.urls > 0 ? 'The funnel says where each URL went.' : 'No URL or file was found.'],
    [failed > 0, 'hosts', `${counted(failed, 'URL')} failed`, '`recrawl --retry-days 0` tries again now.'],
    [blocked > 0, 'funnel', `${counted(blocked, 'URL')} on a private network`, '`--allow-net CIDR` lets the crawler dial it.'],
    [waiting > 0, 'funnel', `${counted(waiting, 'URL')} not reached`, 'Raise `--depth`, or run again if a cap ended the run.'],
    [notable(barred, counts.urls), 'hosts', `${percent(barred, counts.urls)} of URLs are disallowed`, 'Their sites say so in robots.txt.'],
    [notable(empty, counts.fetched), 'funnel', `${percent(empty, counts.fetched)} of pages gave little or no text`, 'Try `why URL --blocks` on one.'],
    [notable(near, counts.fetched), 'pairs', `${percent(near, counts.fetched)} of pages are near-duplicates`, 'If their differences matter, raise `--threshold`.'],
    [notable(flagged, counts.exported), 'charts', `${percent(flagged, counts.exported)} of documents are flagged ${flag}`, `\`--drop-flags ${flag}\` leaves them out.`],
    [optOuts > 0, 'hosts', `${counted(optOuts, 'document')} with an AI opt-out`, '`--purpose train` or `--purpose rag` honours them.'],
  ];
  return findings.filter(([applies]) => applies);
}

function dates(fetched: ReportData['fetched']): string {
  const [first, last] = fetched?.map((time) => time.slice(0, 10)) ?? [];
  if (!first) return '';
  return first === last ? `Fetched on ${first}` : `Fetched from ${first} to ${last}`;
}

function tileFigure(value: number): string {
  return value < 1e7 ? figure(value) : value.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 });
}

/** The totals, and what is worth a look. */
export function overview(data: ReportData): HTMLElement {
  const { urls, exported, words } = data.counts;
  const latest = data.changes.at(-1);
  const changed = latest ? `${counted(latest.upserts, 'upsert')}, ${counted(latest.deletes, 'delete')}` : 'none yet';
  const totals: [string, number, string][] = [
    ['Documents', exported, `from ${counted(urls, 'URL')}`],
    ['Words', words, exported > 0 ? `${figure(Math.round(words / exported))} a document` : 'no text'],
    ['Dropped', urls - exported, `${percent(urls - exported, urls)} of URLs`],
    ['Latest changes', latest ? latest.upserts + latest.deletes : 0, changed],
  ];
  const tiles = totals.map(([name, value, note]) =>
    el('div.card', {}, el('dt', {}, name), el('dd.total', {}, tileFigure(value)), el('dd.note', {}, note)),
  );
  const findings = findingsOf(data).map(([, target, headline, advice]) =>
    el('li', {}, el('a', { href: `#${target}` }, headline), '. ', ...prose(advice)),
  );
  const calm = 'No URL failed or is waiting. Few pages gave no text, and few documents are flagged.';
  return el(
    'header',
    {},
    el('p.eyebrow', {}, 'Corpus report'),
    el('h1', {}, data.title),
    el('p.lead', {}, dates(data.fetched)),
    el('dl.totals', {}, ...tiles),
    findings.length > 0
      ? el('div.findings', {}, el('h2', {}, 'Worth a look'), el('ul', {}, ...findings))
      : el('div.findings.calm', {}, el('h2', {}, 'Nothing stands out'), el('p', {}, calm)),
  );
}
