import { REASON_NAMES } from '../../corpus/records/reasons.ts';
import type { UrlRow } from './data.ts';

/** The groups of the list of URLs, in its order. A `last-good` page is exported, though its latest answer was bad. */
export const FATE_NAMES = [...REASON_NAMES, 'last-good', 'exported'] as const;
export type FateName = (typeof FATE_NAMES)[number];

export function fateName({ reason, latest }: UrlRow): FateName {
  return reason ?? (latest ? 'last-good' : 'exported');
}
