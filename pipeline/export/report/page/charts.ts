import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LogarithmicScale,
  Tooltip,
} from 'chart.js';
import type { Counts, ReportData } from '../data.ts';
import { day, disclosure, el, figure, nothing, prose, section } from './dom.ts';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, LogarithmicScale, Legend, Tooltip);

const MOST_BARS = 8;
const BAR_PIXELS = 30;

interface Plot {
  title: string;
  note: string;
  /** Said in place of a chart without bars. */
  empty: string;
  heading: string;
  labels: string[];
  series: { name: string; color: '--kept' | '--lost'; values: number[] }[];
  horizontal: boolean;
}

type Bars = Pick<Plot, 'labels' | 'series' | 'horizontal'>;

function documentBars(counts: Counts, horizontal: boolean): Bars {
  const values = counts.map(([, count]) => count);
  return { labels: counts.map(([name]) => name), series: [{ name: 'Documents', color: '--kept', values }], horizontal };
}

/** Every doubling from the shortest document to the longest, the empty ones too. */
function lengthBins(lengths: Counts): Counts {
  const counts = new Map(lengths.map(([from, count]) => [Number(from), count]));
  const bins: Counts = [];
  for (let from = Math.min(...counts.keys()); from <= Math.max(...counts.keys()); from = from * 2 || 1)
    bins.push([from < 2 ? String(from) : `${figure(from)}–${figure(from * 2 - 1)}`, counts.get(from) ?? 0]);
  return bins;
}

function languageBins(languages: Counts): Counts {
  const names = new Intl.DisplayNames('en', { type: 'language' });
  const named = languages.map(([code, count]): Counts[number] => [
    code === 'unknown' ? code : `${names.of(code)} (${code})`,
    count,
  ]);
  if (named.length <= MOST_BARS) return named;
  const rest = named.splice(MOST_BARS - 1);
  return [...named, [`${rest.length} others`, rest.reduce((sum, [, count]) => sum + count, 0)]];
}

function plotsOf({ lengths, languages, extractors, flags, changes }: ReportData): Plot[] {
  const empty = 'No documents.';
  return [
    {
      title: 'Length',
      note: 'Documents by their number of words.',
      heading: 'Words',
      empty,
      ...documentBars(lengthBins(lengths), true),
    },
    {
      title: 'Quality flags',
      note: 'A flag means "not running prose". Only `--drop-flags` drops for it.',
      heading: 'Flag',
      empty: 'No document has a flag.',
      ...documentBars(flags, true),
    },
    {
      title: 'Language',
      note: '`--language` keeps only those that you name.',
      heading: 'Language',
      empty,
      ...documentBars(languageBins(languages), true),
    },
    {
      title: 'Extractor',
      note: 'For HTML, the first of `--extractors` that found enough text.',
      heading: 'Extractor',
      empty,
      ...documentBars(extractors, true),
    },
    {
      title: 'Changes',
      note: 'The latest files in `changes/`, each with the day of the crawl that it reflects. A run that changes nothing writes none.',
      heading: 'File',
      empty: 'No change has been written.',
      labels: changes.map(({ file, asOf }) => `${file.replace('.jsonl', '')} · ${asOf ? day(asOf) : 'undated'}`),
      series: [
        { name: 'Upserts', color: '--kept', values: changes.map(({ upserts }) => upserts) },
        { name: 'Deletes', color: '--lost', values: changes.map(({ deletes }) => deletes) },
      ],
      horizontal: false,
    },
  ];
}

function drawPlot(canvas: HTMLCanvasElement, { labels, series, horizontal }: Plot): void {
  const style = getComputedStyle(document.body);
  const color = (name: string): string => style.getPropertyValue(name);
  Chart.getChart(canvas)?.destroy();
  Chart.defaults.color = color('--muted');
  Chart.defaults.font.family = style.fontFamily;
  // A first run is often a thousand times a night's work, and would flatten every bar after it.
  const values = series.flatMap(({ values }) => values).filter((value) => value > 0);
  const steep = !horizontal && Math.max(...values) > 50 * Math.min(...values);
  const lines = { grid: { color: color('--line'), drawTicks: false }, border: { display: false } };
  const powersOfTen = (value: string | number): string | null =>
    /^10*$/.test(String(value)) ? figure(Number(value)) : null;
  const amounts = steep
    ? {
        ...lines,
        type: 'logarithmic' as const,
        min: 0.5,
        ticks: { padding: 6, callback: powersOfTen },
        title: { display: true, text: 'log scale' },
      }
    : { ...lines, ticks: { padding: 6, precision: 0, maxTicksLimit: 5, maxRotation: 0 } };
  const names = {
    grid: { display: false },
    border: { color: color('--line') },
    ticks: { autoSkip: !horizontal, autoSkipPadding: 16, maxRotation: 0 },
  };
  new Chart(canvas, {
    type: 'bar',
    data: {
      labels,
      datasets: series.map(({ name, color: variable, values }) => ({
        label: name,
        data: values.map((value) => value || null),
        backgroundColor: color(variable),
        borderRadius: 3,
        maxBarThickness: horizontal ? 18 : Math.max(10, 40 - 2 * labels.length),
        minBarLength: 2,
        skipNull: true,
      })),
    },
    options: {
      locale: 'en',
      animation: false,
      maintainAspectRatio: false,
      indexAxis: horizontal ? 'y' : 'x',
      interaction: { mode: 'index', axis: horizontal ? 'y' : 'x', intersect: false },
      scales: horizontal ? { x: amounts, y: names } : { x: names, y: amounts },
      plugins: { legend: { display: series.length > 1, align: 'end', labels: { boxWidth: 12 } } },
    },
  });
}

function plotTable({ heading, labels, series }: Plot): HTMLElement {
  const head = el(
    'tr',
    {},
    ...[heading, ...series.map(({ name }) => name)].map((name) => el('th', { scope: 'col' }, name)),
  );
  const rows = labels.map((name, at) =>
    el('tr', {}, el('th', { scope: 'row' }, name), ...series.map(({ values }) => el('td', {}, figure(values[at])))),
  );
  return el('table', {}, el('thead', {}, head), el('tbody', {}, ...rows));
}

/** `draw` needs the element to be in the page, and is due again when the colours change. */
export function charts(data: ReportData): { element: HTMLElement; draw(): void } {
  const canvases = new Map<HTMLCanvasElement, Plot>();
  const cards = plotsOf(data).map((plot) => {
    const caption = [el('h3', {}, plot.title), el('p.note', {}, ...prose(plot.note))];
    if (plot.labels.length === 0) return el('div.card.plot', {}, ...caption, nothing(plot.empty));
    const canvas = el('canvas', { role: 'img', 'aria-label': `${plot.title}: a bar chart, with its numbers below` });
    const frame = el('div.frame', {}, canvas);
    frame.style.height = `${plot.horizontal ? 32 + BAR_PIXELS * plot.labels.length : 220}px`;
    canvases.set(canvas, plot);
    return el(
      'div.card.plot',
      {},
      ...caption,
      frame,
      disclosure(['Numbers'], () => [plotTable(plot)]),
    );
  });
  return {
    element: section(
      'charts',
      'What the export holds',
      'Counted over every exported document.',
      el('div.plots', {}, ...cards),
    ),
    draw() {
      for (const [canvas, plot] of canvases) drawPlot(canvas, plot);
    },
  };
}
