/** No real style has as many ancestors, but a damaged one may be its own. */
const MOST_ANCESTORS = 16;

/** A style and those that it is based on, nearest first. */
export function lineageOf<Key, Style extends { parent?: Key }>(styles: ReadonlyMap<Key, Style>, key: Key): Style[] {
  const lineage: Style[] = [];
  for (let style = styles.get(key); style && lineage.length <= MOST_ANCESTORS; ) {
    lineage.push(style);
    style = style.parent === undefined ? undefined : styles.get(style.parent);
  }
  return lineage;
}

/** Word's position, in half points, also lines whole sentences up with a picture. */
export const isOffTheLine = (position: number, text: string): boolean => Math.abs(position) > 3 && text.length < 6;
