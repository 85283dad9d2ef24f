/** What the parser and the renderer need to know about a tag, as bits. */
export const VOID = 1;
/** Starts a new line of text, and ends an open paragraph. */
export const BLOCK = 2;
export const HEADING = 4;
/** An end tag inside it does not close an element outside it. */
export const SCOPE = 8;
export const TABLE_PART = 16;
/** Is allowed in `head`. Any other element ends `head`. */
export const HEAD_CONTENT = 32;
/** Never shown as text of the page. */
export const UNSEEN = 64;

const TRAITS = new Map<string, number>();

function mark(trait: number, names: string): void {
  for (const name of names.split(' ')) TRAITS.set(name, (TRAITS.get(name) ?? 0) | trait);
}

mark(VOID, 'area base basefont br col embed frame hr img input keygen link meta param source track wbr');
mark(
  BLOCK,
  'address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure ' +
    'footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main menu nav ol p plaintext pre search ' +
    'section summary table tbody td tfoot th thead tr ul xmp',
);
mark(HEADING, 'h1 h2 h3 h4 h5 h6');
mark(SCOPE, 'caption table td template th');
mark(TABLE_PART, 'caption table tbody td tfoot th thead tr');
mark(HEAD_CONTENT, 'base link meta noscript script style template title');
mark(
  UNSEEN,
  'audio canvas datalist embed head iframe input link map meta noembed noframes object option rp rt script select ' +
    'style svg template textarea title video',
);

export function traitsOf(name: string): number {
  return TRAITS.get(name) ?? 0;
}
