/** Up to this share, a kind of loss or flag is ordinary. */
const NOTABLE_SHARE = 0.1;

export function isNotable(part: number, total: number): boolean {
  return part > NOTABLE_SHARE * total;
}
