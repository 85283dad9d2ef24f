import { REASONS } from '../../../corpus/records/reasons.ts';
import type { CorpusFlags, Loss, ReportData } from '../data.ts';
import { advice } from './advice.ts';
import { type Child, disclosure, el, figure, link, nothing, percent, prose, section } from './dom.ts';
import { type ListUrls, listLink } from './url-filter.ts';

function lossBody({ reason, count, examples }: Loss, flags: CorpusFlags, list: ListUrls): Child[] {
  const items = examples.map(({ url, detail, kept }) =>
    el('li', {}, link(url), el('div.note', {}, detail, kept && ' · kept: ', kept && link(kept))),
  );
  const rest = `${examples.length} of ${figure(count)}. All are in \`dropped.jsonl\`. `;
  return [
    el('p', {}, ...advice(REASONS[reason].advice, flags)),
    items.length > 0 && el('ul.examples', {}, ...items),
    items.length > 0 &&
      count > items.length &&
      el('p.note', {}, ...prose(rest), listLink('List them', { kind: reason, count }, list)),
  ];
}

/** A waterfall: each loss is drawn where it comes off the bar above. */
export function funnel({ counts, losses, corpusFlags }: ReportData, list: ListUrls): HTMLElement {
  const cells = (name: Child[], count: number, from: number, sign: string): Child[] => {
    const bar = el('span');
    bar.style.width = `${(100 * count) / counts.urls}%`;
    bar.style.left = `min(${(100 * from) / counts.urls}%, 100% - 3px)`;
    return [
      el('span.name', {}, ...name),
      el('span.track', { 'aria-hidden': 'true' }, count > 0 && bar),
      el('span.count', {}, sign + figure(count)),
      el('span.share', {}, percent(count, counts.urls)),
    ];
  };
  const stage = (name: string, count: number): HTMLElement => el('div.stage', {}, ...cells([name], count, 0, ''));
  let left = counts.urls;
  const lossRow = (loss: Loss): HTMLElement => {
    left -= loss.count;
    const name = [REASONS[loss.reason].title, ' ', el('code', {}, loss.reason)];
    return disclosure(cells(name, loss.count, left, '−'), () => lossBody(loss, corpusFlags, list));
  };
  const rows = [
    stage('URLs seen', counts.urls),
    ...losses.unfetched.map(lossRow),
    stage('Fetched', counts.fetched),
    ...losses.unexported.map(lossRow),
    stage('Exported', counts.exported),
    counts.partial !== undefined &&
      el('div.stage', {}, ...cells([el('a', { href: '#partial' }, 'Of those, partial')], counts.partial, 0, '')),
  ];
  return section(
    'funnel',
    'From URLs to documents',
    'Every URL is either exported or dropped for a reason. Open a reason for examples, and for what changes it.',
    counts.urls > 0 ? el('div.card.rows.waterfall', {}, ...rows) : nothing('No URL or file was found.'),
  );
}
