import type { Excerpt, ReportData } from '../data.ts';
import { searchCommand } from './commands.ts';
import { type Child, counted, disclosure, el, figure, link, nothing, pager, searchBox, section } from './dom.ts';

const DOCUMENTS_A_PAGE = 8;
const PREVIEW = { characters: 300, beforeMatch: 24 };

/** Finds the query as it was typed, in any letter case. Its group makes `split` keep the matches. */
function patternOf(query: string): RegExp | null {
  return query === ''
    ? null
    : new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+')})`, 'iu');
}

function marked(text: string, pattern: RegExp | null): Child[] {
  return pattern ? text.split(pattern).map((part, at) => (at % 2 === 0 ? part : el('mark', {}, part))) : [text];
}

function previewOf({ title, text: withTitle }: Excerpt, pattern: RegExp | null): string {
  const text = title && withTitle.startsWith(`${title}\n`) ? withTitle.slice(title.length) : withTitle;
  const start = Math.max(0, (pattern ? text.search(pattern) : 0) - PREVIEW.beforeMatch);
  return (start > 0 ? '…' : '') + text.slice(start, start + PREVIEW.characters);
}

function documentRow(excerpt: Excerpt, pattern: RegExp | null): HTMLElement {
  const { title, url, text, cut, word_count, language, extractor, quality_flags } = excerpt;
  const facts = [counted(word_count, 'word'), language, extractor].filter(Boolean).join(' · ');
  const flags = quality_flags.map((flag) => el('span.tag', {}, ...marked(flag, pattern)));
  const summary = [
    el('span.title', { dir: 'auto' }, ...marked(title ?? url.text, pattern)),
    el('span.note.facts', {}, facts, ...flags),
    el('span.preview', { dir: 'auto' }, ...marked(previewOf(excerpt, pattern), pattern)),
  ];
  const row = disclosure(summary, () => [
    el('p', {}, link(url, marked(url.text, pattern))),
    el('div.text.excerpt', { lang: language ?? '', tabindex: '0' }, ...marked(text, pattern), cut && '…'),
    cut && el('p.note', {}, 'The rest is in the export.'),
  ]);
  row.addEventListener('toggle', () => scrollToMatch(row));
  return row;
}

/** An excerpt scrolls within its box, and the match may lie far down. */
function scrollToMatch(row: HTMLElement): void {
  const excerpt = row.querySelector<HTMLElement>('.excerpt');
  const match = excerpt?.querySelector('mark');
  if (excerpt && match) excerpt.scrollTop = match.offsetTop - excerpt.clientHeight / 3;
}

function coverage(excerpts: Excerpt[], exported: number): string {
  const which = excerpts.length < exported ? `only these ${excerpts.length} of ${figure(exported)}` : 'all';
  const text = excerpts.some(({ cut }) => cut) ? 'the start of the text' : 'text';
  return `Search covers ${which} documents: title, URL, flags and ${text}. `;
}

/** `lookUp` takes a query over to the list of URLs. */
export function documents(
  { sample, shortest, counts, corpusFlags }: ReportData,
  lookUp: (query: string) => void,
): HTMLElement {
  const drawn =
    sample.length < counts.exported
      ? `An even sample of ${sample.length} from ${figure(counts.exported)}`
      : 'Every document';
  const lead = `${drawn}, as extracted. Look at the shortest too: bad extractions collect there.`;
  if (sample.length === 0)
    return section('documents', 'Documents', 'A sample of the export.', nothing('No documents.'));

  const list = el('div');
  const pages = pager<Excerpt>(list, DOCUMENTS_A_PAGE, 'document');
  const covered = el('span');
  const view: { excerpts: Excerpt[]; pattern: RegExp | null } = { excerpts: sample, pattern: null };
  const update = (change: Partial<typeof view>): void => {
    const { excerpts, pattern } = Object.assign(view, change);
    const matches = ({ title, url, text, quality_flags }: Excerpt): boolean =>
      !pattern || [title ?? '', url.text, text, ...quality_flags].some((field) => pattern.test(field));
    covered.textContent = coverage(excerpts, counts.exported);
    const found = excerpts.filter(matches);
    const [otherName, other] = excerpts === sample ? ['Shortest', shortest] : ['Sample', sample];
    const hidden = pattern ? other.filter((one) => matches(one) && !found.some(({ id }) => id === one.id)).length : 0;
    if (hidden > 0) covered.append(`“${otherName}” has ${counted(hidden, 'more matching document')}. `);
    if (pattern && found.length === 0)
      covered.append(
        el('code', {}, searchCommand(search.value, corpusFlags)),
        ' searches the whole text of every document. ',
      );
    pages.show(found, (excerpt) => documentRow(excerpt, pattern));
  };
  update({});

  const choices = Object.entries({ Sample: sample, Shortest: shortest }).map(([name, excerpts]) => {
    const radio = el('input', { type: 'radio', name: 'list' });
    radio.checked = excerpts === sample;
    radio.addEventListener('change', () => update({ excerpts }));
    return el('label', {}, radio, name);
  });
  const search = searchBox('Search these documents', (query) => update({ pattern: patternOf(query) }));
  const toUrls = el('a', { href: '#urls' }, 'Look up any URL');
  toUrls.addEventListener('click', () => lookUp(search.value));
  const note = el('p.note.coverage', {}, covered, toUrls, ' to see what happened to it.');
  const controls = el(
    'div.controls',
    {},
    el('div.switch', { role: 'radiogroup', 'aria-label': 'Which documents' }, ...choices),
    search,
  );
  return section('documents', 'Documents', lead, controls, note, el('div.card.rows.list', {}, list, pages.footer));
}
