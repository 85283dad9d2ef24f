/** What each mask writes. */
export const MASK_LABELS = {
  email: 'EMAIL_REDACTED',
  ip: 'IP_REDACTED',
  phone: 'PHONE_REDACTED',
  iban: 'IBAN_REDACTED',
  card: 'CARD_REDACTED',
  secrets: 'SECRET_REDACTED',
} as const;

export type MaskName = keyof typeof MASK_LABELS;
export type MaskCounts = Partial<Record<MaskName, number>>;

/** How often a text has each label. Undefined if it has none. */
export function countMasks(text: string): MaskCounts | undefined {
  if (!text.includes('_REDACTED')) return undefined;
  const counts = Object.entries(MASK_LABELS).map(([name, label]) => [name, text.split(label).length - 1]);
  return Object.fromEntries(counts.filter(([, count]) => count));
}
