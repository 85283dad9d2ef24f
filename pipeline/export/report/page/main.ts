// The script of report.html. The build bundles it with all that it imports.

import type { ReportData } from '../data.ts';
import { charts } from './charts.ts';
import { differences } from './differences.ts';
import { documents } from './documents.ts';
import { disclosure, el } from './dom.ts';
import { funnel } from './funnel.ts';
import { hostTable } from './host-table.ts';
import { overview } from './overview.ts';
import { partialPages } from './partial.ts';
import { repeatedPassages } from './repeats.ts';
import { urlList } from './urls.ts';

const SECTIONS = {
  funnel: 'Funnel',
  partial: 'Partial pages',
  urls: 'URLs',
  hosts: 'Hosts',
  charts: 'Charts',
  documents: 'Documents',
  pairs: 'Near-duplicates',
  repeats: 'Repeats',
};

function colophon({ generator, options }: ReportData): HTMLElement {
  const settings = options.map(([flag, value]) =>
    el('div', {}, el('dt', {}, el('code', {}, flag)), el('dd', {}, value || 'none')),
  );
  return el(
    'footer',
    {},
    disclosure([`Made by ${generator}, with these options`], () => [el('dl.options', {}, ...settings)]),
  );
}

const report: ReportData = JSON.parse(document.getElementById('data')?.textContent ?? '');
const plots = charts(report);
const pairs = differences(report);
const urls = urlList(report, pairs.linkTo);
const isAbsent: Record<string, boolean> = { partial: report.partial.hosts.length === 0, repeats: !report.repeats };
const contents = Object.entries(SECTIONS)
  .filter(([id]) => !isAbsent[id])
  .map(([id, name]) => el('a', { href: `#${id}` }, name));
document.title = `${report.title}: corpus report`;
document.body.append(
  overview(report, urls.list),
  el('nav', { 'aria-label': 'Sections' }, ...contents),
  el(
    'main',
    {},
    funnel(report, urls.list),
    partialPages(report),
    urls.element,
    hostTable(report, urls.list),
    plots.element,
    documents(report, urls.lookUp),
    pairs.element,
    repeatedPassages(report),
  ),
  colophon(report),
);
plots.draw();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', plots.draw);
