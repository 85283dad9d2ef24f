import type { ReportData } from '../data.ts';
import { type Child, counted, disclosure, el, nothing, pager, section } from './dom.ts';

const HOSTS_A_PAGE = 15;

export function repeatedPassages({ repeats }: ReportData): Child {
  if (!repeats) return null;
  const lead = '`--strip-repeats` has taken these passages out of the pages of their host.';
  if (repeats.length === 0) return section('repeats', 'Repeats', lead, nothing('No host repeats a passage.'));
  const list = el('div');
  const pages = pager<(typeof repeats)[number]>(list, HOSTS_A_PAGE, 'host');
  pages.show(repeats, ({ host, passages }) =>
    disclosure(
      [`${host}: ${counted(passages.length, 'passage')}`],
      () => [el('ul', {}, ...passages.map((text) => el('li', { dir: 'auto' }, text)))],
      repeats.length === 1,
    ),
  );
  return section(
    'repeats',
    'Repeats',
    lead,
    el('div.card.rows', {}, list, repeats.length > HOSTS_A_PAGE && pages.footer),
  );
}
