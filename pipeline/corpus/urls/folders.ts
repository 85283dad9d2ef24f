const MOST_FOLDERS_ABOVE = 8;

/** Of the `file:` URLs that have a value, that of the file itself or of the closest folder around it. */
export function closestFolder<T>(values: ReadonlyMap<string, T>, file: string): T | undefined {
  const steps = file.slice('file:'.length).split(/[?#]/, 1)[0].split('/');
  const ups = steps.lastIndexOf('..') + 1;
  for (let length = steps.length; length >= ups; length--) {
    const value = values.get(`file:${steps.slice(0, length).join('/') || '.'}`);
    if (value !== undefined) return value;
  }
  // The path of a file does not begin with those of the folders around the corpus.
  for (let more = 1; more <= MOST_FOLDERS_ABOVE; more++) {
    const value = values.get(`file:..${'/..'.repeat(ups + more - 1)}`);
    if (value !== undefined) return value;
  }
}
