import type { PartialHost, PartialPages, ReportData } from '../data.ts';
import { advice, command } from './advice.ts';
import { selectCommand, shellWord } from './commands.ts';
import { type Child, counted, disclosure, el, figure, link, pager, prose, section } from './dom.ts';

const HOSTS_A_PAGE = 15;

const ADVICE = {
  attachments: 'Their attachments were not read. `ingest` reads them, from a copy on disk.',
  scripts: 'Scripts seem to add text. `corpusmill recrawl --render auto` loads such pages in a browser.',
  include: 'These files take text from others, which are not read into them. Ingest those too, or the built pages.',
  stored: 'Scripts seem to add text, and a file is read without them. Crawl the site with `--render auto`.',
  rendering:
    'The browser met a limit of steps, time or requests, a refused press, a pager or a failed request. Add the addresses of the further content as seeds.',
  file: 'Some of the words and numbers in the file did not come out. A copy in another format may read whole.',
  earlier: 'The flag is from an earlier export, and the page is not here to be read again.',
};

function hostBody({ count, pages, isLocal }: PartialHost, { partial, corpusFlags }: ReportData): Child[] {
  const reasonOf = ({ cause, select }: PartialPages): Child[] =>
    cause === 'extraction'
      ? ['The extractor left text out. ', el('code', {}, `--select ${shellWord(select ?? '')}`), ' brings it in.']
      : advice(ADVICE[cause === 'scripts' && isLocal ? 'stored' : cause], corpusFlags);
  const selects = pages.flatMap(({ select }) => select ?? []);
  const others = count - pages.reduce((total, own) => total + own.count, 0);
  return [
    ...pages.flatMap((own) => [
      el('p', {}, `${counted(own.count, 'page')}. `, ...reasonOf(own)),
      el('ul.examples', {}, ...own.examples.map((url) => el('li', {}, link(url)))),
    ]),
    others > 0 && el('p.note', {}, `Rarer selectors, for ${counted(others, 'more page')}, are not shown.`),
    selects.length > 0 &&
      el('p', {}, 'To apply this offline: ', command(selectCommand([...partial.selects, ...selects], corpusFlags))),
    selects.some((select) => !select.includes('=')) &&
      el('p.note', {}, 'A file on disk has no site to name, so its selector holds for every page that it matches.'),
    selects.length > 0 &&
      el('p.note', {}, ...prose('`--select` replaces the stored list, so load the report again before the next host.')),
  ];
}

export function partialPages(report: ReportData): Child {
  const { hosts } = report.partial;
  if (hosts.length === 0) return null;
  const list = el('div');
  const pages = pager<PartialHost>(list, HOSTS_A_PAGE, 'host');
  pages.show(hosts, (own) =>
    disclosure([`${own.host}: ${counted(own.count, 'page')}`], () => hostBody(own, report), hosts.length === 1),
  );
  return section(
    'partial',
    'Partial pages',
    `Text that the page shows may be missing from ${figure(report.counts.partial ?? 0)} of the documents. They are exported with the flag \`partial\`.`,
    el('div.card.rows', {}, list, hosts.length > HOSTS_A_PAGE && pages.footer),
  );
}
