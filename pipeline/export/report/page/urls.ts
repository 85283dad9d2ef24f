import { REASONS } from '../../../corpus/records/reasons.ts';
import { addressOf } from '../bounds.ts';
import type { CorpusFlags, ReportData, UrlRow } from '../data.ts';
import { FATE_NAMES, type FateName, fateName } from '../fate-names.ts';
import { advice, command, WITHHELD_ADVICE } from './advice.ts';
import { whyCommand } from './commands.ts';
import { type Child, counted, disclosure, el, figure, link, nothing, pager, searchBox, section } from './dom.ts';
import { type UrlMatches, urlSearch } from './url-search.ts';

const URLS_A_PAGE = 10;

function fateLabel(name: FateName): string {
  if (name === 'exported') return 'Exported';
  return name === 'last-good' ? 'Exported, last good version' : `Dropped: ${name}`;
}

function urlBody({ url, reason, detail, kept, latest }: UrlRow, flags: CorpusFlags): Child[] {
  const fact = (title: string, more: string | undefined): string => (more ? `${title}: ${more}` : `${title}.`);
  const dropped = reason && [
    el('p', {}, fact(REASONS[reason].title, detail)),
    kept !== undefined && el('p', {}, 'Kept in its place: ', link(addressOf(kept))),
    el('p', {}, ...advice(REASONS[reason].advice, flags, url)),
  ];
  const answer = latest?.withheld ? 'is withheld as part of a mass delete' : 'was a failure';
  const outdated = latest && [
    el('p', {}, `Its latest answer ${answer}, so its last good version stands.`),
    el('p', {}, fact(REASONS[latest.reason].title, latest.detail)),
    el('p', {}, ...advice(latest.withheld ? WITHHELD_ADVICE : REASONS[latest.reason].advice, flags)),
  ];
  return [
    el('p', {}, link(addressOf(url))),
    ...(dropped ?? [el('p', {}, 'It is in the export.')]),
    ...(outdated ?? []),
    el('p.note', {}, 'Its whole history: ', command(whyCommand(url, flags))),
  ];
}

function urlRow(row: UrlRow, flags: CorpusFlags, open: boolean): HTMLElement {
  const { text, cut } = addressOf(row.url);
  const name = fateName(row);
  const summary = [
    el('span.address', {}, text, cut && '…'),
    el(name === 'exported' ? 'span.tag.fate.good' : 'span.tag.fate', {}, fateLabel(name)),
  ];
  return disclosure(summary, () => urlBody(row, flags), open);
}

/** What to say of a search that found no page by that very address. */
function verdict({ address, exact, partial }: UrlMatches, { urls, counts, corpusFlags }: ReportData): Child[] {
  if (exact.length > 0 || (address === null && partial.length > 0)) return [];
  const why = command(whyCommand(address ?? 'URL', corpusFlags));
  if (urls.rows.length < urls.total)
    return [`It is not among the ${counted(urls.rows.length, 'URL')} listed here. This asks the whole corpus: `, why];
  if (address === null) return [];
  const unknown = 'no seed names it, and no fetched page links to it within the scope';
  return counts.dropped.forgotten
    ? [`This URL was forgotten, or the corpus does not know it: ${unknown}. This says which: `, why]
    : [`The corpus does not know this URL: ${unknown}.`];
}

function leadOf({ urls: { rows, total }, counts }: ReportData): string {
  const listed =
    rows.length < total
      ? `There is room for ${figure(rows.length)} of ${counted(total, 'URL')}, drops first.`
      : 'Every URL that the corpus knows, drops first.';
  const forgotten = counts.dropped.forgotten ? ' Forgotten pages are never listed.' : '';
  return `${listed}${forgotten} Paste an address, or type a part of one.`;
}

/** The list of URLs with their fates. `lookUp` searches it from elsewhere on the page. */
export function urlList(data: ReportData): { element: HTMLElement; lookUp(query: string): void } {
  const { urls, corpusFlags } = data;
  const search = urlSearch(urls.rows);
  const list = el('div');
  const pages = pager<UrlRow>(list, URLS_A_PAGE, 'URL');
  const said = el('p.verdict', { 'aria-live': 'polite' });

  const present = new Set(urls.rows.map(fateName));
  const options = FATE_NAMES.filter((name) => present.has(name)).map((value) =>
    el('option', { value }, fateLabel(value)),
  );
  const fate = el('select', { 'aria-label': 'Which fate' }, el('option', { value: '' }, 'Any fate'), ...options);
  const input = searchBox('Look up a URL', update);
  fate.addEventListener('change', update);

  function update(): void {
    const matches = search(input.value);
    // The very page that was asked for is shown whatever its fate.
    const others = matches.partial.filter((row) => fate.value === '' || fateName(row) === fate.value);
    const rows = [...matches.exact, ...others];
    pages.show(rows, (row) => urlRow(row, corpusFlags, matches.exact.includes(row)));
    said.replaceChildren(...verdict(matches, data).filter((child) => child !== null && child !== false));
  }
  update();

  const rest = advice('For the others, run `corpusmill why URL`.', corpusFlags);
  const body =
    urls.total === 0
      ? [nothing('No URL to list.')]
      : [
          urls.rows.length < urls.total && el('p.lead', {}, ...rest),
          el('div.controls', {}, input, fate),
          said,
          el('div.card.rows.list', {}, list, pages.footer),
        ];
  return {
    element: section('urls', 'What happened to a page', leadOf(data), ...body),
    lookUp(query) {
      input.value = query;
      fate.value = '';
      update();
    },
  };
}
