import { Parser } from 'htmlparser2';

/** The TDM Reservation Protocol ends its namespace in "/" for XMP and in "#" elsewhere. Files have both. */
const TDM_NAMESPACE = /^https?:\/\/www\.w3\.org\/ns\/tdmrep[/#]?$/;

/** The values of `tdm:reservation` in an XMP packet, where it is an element or an attribute under any prefix. */
export function tdmReservations(xmp: string): string[] {
  const values: string[] = [];
  // A file that forgets to declare the usual prefix still means it.
  const tdmPrefixes = new Set(['tdm']);
  const isReservation = (name: string): boolean => {
    const [local, prefix = ''] = name.split(':').reverse();
    return local === 'reservation' && tdmPrefixes.has(prefix);
  };
  let text: string | null = null;
  const onopentag = (name: string, attributes: Record<string, string>): void => {
    const pairs = Object.entries(attributes);
    for (const [key, value] of pairs) {
      const [declares, prefix = ''] = key.split(':');
      if (declares !== 'xmlns') continue;
      if (TDM_NAMESPACE.test(value)) tdmPrefixes.add(prefix);
      else tdmPrefixes.delete(prefix);
    }
    for (const [key, value] of pairs) if (isReservation(key)) values.push(value);
    if (isReservation(name)) text = '';
  };
  const ontext = (part: string): void => {
    if (text !== null) text += part;
  };
  const onclosetag = (): void => {
    if (text !== null) values.push(text);
    text = null;
  };
  new Parser({ onopentag, ontext, onclosetag }, { xmlMode: true }).end(xmp);
  return values;
}

/**
 * Whether a file may have a reservation. The dictionary of a stream is never compressed, so a file shows each of its
 * metadata streams, and most show their text too.
 */
export function mayReserve(bytes: Buffer): boolean {
  for (let at = bytes.indexOf('/Metadata'); at >= 0; at = bytes.indexOf('/Metadata', at + 1)) {
    const after = bytes.toString('latin1', at, at + 400);
    // This is the catalogue's reference to a stream.
    if (/^\/Metadata\s*\d/.test(after)) continue;
    if (!/stream\s*<(?:\?xpacket|x:xmpmeta)/.test(after)) return true;
  }
  return bytes.includes('reservation') && bytes.includes('tdm');
}
