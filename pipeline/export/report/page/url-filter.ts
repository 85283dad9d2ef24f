import { hostOf } from '../../../catalog/facets.ts';
import { label } from '../bounds.ts';
import type { Part, UrlRow } from '../data.ts';
import { FATE_NAMES, type FateName, fateName } from '../fate-names.ts';
import { el } from './dom.ts';

/** The columns that a host's URLs are divided among. */
export const PART_LABELS: Record<Part, string> = {
  current: 'Current',
  failed: 'Failed',
  walled: 'Walled',
  withheld: 'Withheld',
  gone: 'Gone',
  refused: 'Refused',
  disallowed: 'Disallowed',
  empty: 'No text',
  waiting: 'Waiting',
  other: 'Other',
};

/** The URLs behind one of the report's counts. */
export interface Selection {
  kind: FateName | `part:${Part}`;
  host?: string;
  count: number;
}

export type ListUrls = (selection: Selection) => void;

export function fateLabel(name: FateName): string {
  if (name === 'exported') return 'Exported';
  return name === 'last-good' ? 'Exported, last good version' : `Dropped: ${name}`;
}

function partOf({ trouble, reason }: UrlRow): Part {
  return trouble ?? (reason === undefined ? 'current' : reason === 'not-reached' ? 'waiting' : 'other');
}

/** An empty `kind` takes any. */
export function isSelected(row: UrlRow, kind: string, host: string | undefined): boolean {
  const isOfKind = kind === '' || kind === fateName(row) || kind === `part:${partOf(row)}`;
  return isOfKind && (host === undefined || label(hostOf(row.url)) === host);
}

export function kindChooser(): HTMLSelectElement {
  const option = (value: string, name: string): HTMLElement => el('option', { value }, name);
  const parts = Object.entries(PART_LABELS).map(([part, name]) => option(`part:${part}`, name));
  return el(
    'select',
    { 'aria-label': 'Which fate' },
    option('', 'Any fate'),
    el('optgroup', { label: 'As in the funnel' }, ...FATE_NAMES.map((name) => option(name, fateLabel(name)))),
    el('optgroup', { label: 'As in the table of hosts' }, ...parts),
  );
}

/** Leaves only the choices that some of these URLs have, and the one that is made. */
export function offerKinds(chooser: HTMLSelectElement, kinds: ReadonlySet<string>): void {
  for (const option of chooser.options)
    option.hidden = option.value !== '' && !option.selected && !kinds.has(option.value);
}

export function kindsOf(rows: UrlRow[]): Set<string> {
  return new Set(rows.flatMap((row) => [fateName(row), `part:${partOf(row)}`]));
}

/** A count that leads to its URLs. */
export function listLink(text: string, selection: Selection, list: ListUrls): HTMLElement {
  const link = el('a', { href: '#urls' }, text);
  link.addEventListener('click', () => list(selection));
  return link;
}
