import type { HostRow, ReportData, Trouble } from '../data.ts';
import { type Child, el, figure, nothing, pager, searchBox, section } from './dom.ts';

const HOSTS_A_PAGE = 15;

interface Column {
  name: string;
  /** Sorts numbers from the highest, and names from A. */
  key(row: HostRow): number | string;
  cell(row: HostRow): HTMLElement;
}

function countColumn(name: string, field: 'urls' | 'exported' | Trouble): Column {
  const key = (row: HostRow): number => row[field] ?? 0;
  return { name, key, cell: (row) => el('td', { class: key(row) === 0 ? 'zero' : field }, figure(key(row))) };
}

function pace({ gapMs }: HostRow): string {
  if (gapMs === null) return '–';
  if (gapMs < 10) return 'over 100/s';
  return gapMs > 1500
    ? `every ${figure(Math.round(gapMs / 100) / 10)} s`
    : `${figure(Number((1000 / gapMs).toPrecision(2)))}/s`;
}

function optOutsOf({ optOuts }: HostRow): Child[] {
  return optOuts.length > 0 ? optOuts.map((optOut) => el('span.tag', {}, optOut)) : ['none'];
}

const HOST_COLUMNS: Column[] = [
  { name: 'Host', key: ({ host }) => host, cell: ({ host }) => el('th', { scope: 'row', tabindex: '-1' }, host) },
  countColumn('URLs', 'urls'),
  countColumn('Exported', 'exported'),
  countColumn('Failed', 'failed'),
  countColumn('Walled', 'walled'),
  countColumn('Withheld', 'withheld'),
  countColumn('Gone', 'gone'),
  countColumn('Refused', 'refused'),
  countColumn('Disallowed', 'disallowed'),
  { name: 'Pace', key: ({ gapMs }) => -(gapMs ?? Number.MAX_VALUE), cell: (row) => el('td', {}, pace(row)) },
  { name: 'Opt-outs', key: ({ optOuts }) => optOuts.length, cell: (row) => el('td.tags', {}, ...optOutsOf(row)) },
];

export function hostTable({ hosts: { rows, total } }: ReportData): HTMLElement {
  const listed = total > rows.length ? ` These are the largest ${figure(rows.length)} of ${figure(total)}.` : '';
  const lead = [
    'A page that failed, met a wall or is withheld keeps its last good version, and may be exported too.',
    'A refused one is too large, in no format that is read, in a trap, or redirects out of the scope.',
    `Pace is that of a host's latest requests.${listed}`,
  ].join(' ');
  if (rows.length === 0) return section('hosts', 'Hosts', lead, nothing('No host is known yet.'));

  const body = el('tbody');
  const pages = pager<HostRow>(body, HOSTS_A_PAGE, 'host');
  const view = { column: HOST_COLUMNS[1], ascending: false, query: '' };
  const headers = HOST_COLUMNS.map((column) => {
    const button = el('button', { type: 'button' }, column.name);
    button.addEventListener('click', () => {
      view.ascending = view.column === column ? !view.ascending : column === HOST_COLUMNS[0];
      view.column = column;
      update();
    });
    return el('th', { scope: 'col' }, button);
  });

  function update(): void {
    const { column, ascending, query } = view;
    for (const [at, header] of headers.entries())
      header.ariaSort = HOST_COLUMNS[at] !== column ? null : ascending ? 'ascending' : 'descending';
    const order = (a: HostRow, b: HostRow): number =>
      Number(column.key(a) > column.key(b)) - Number(column.key(a) < column.key(b));
    pages.show(
      rows.filter(({ host }) => host.includes(query)).sort((a, b) => (ascending ? order(a, b) : order(b, a))),
      (row) => el('tr', {}, ...HOST_COLUMNS.map(({ cell }) => cell(row))),
    );
  }
  update();

  const search = searchBox('Find a host', (query) => {
    view.query = query.toLowerCase();
    update();
  });
  const table = el('table', {}, el('thead', {}, el('tr', {}, ...headers)), body);
  const scroller = el('div.scroller', { role: 'group', 'aria-label': 'Table of hosts', tabindex: '0' }, table);
  const many = rows.length > HOSTS_A_PAGE;
  return section(
    'hosts',
    'Hosts',
    lead,
    many && el('div.controls', {}, search),
    el('div.card.rows', {}, scroller, many && pages.footer),
  );
}
