/** What the blocks of a file have written and defined. Running text waits, as it may use what is defined below it. */
export class Page {
  readonly parts: (string | { text: string })[] = [];
  /** By name: an address, or another name with an underscore after it. */
  readonly targets = new Map<string, string>();
  readonly anonymous: string[] = [];
  readonly substitutions = new Map<string, { text: string } | { html: string }>();
  /** The title of the section that each label stands before. */
  readonly titles = new Map<string, string>();
  /** The number or sign of each footnote, by its label. Those without one of their own are listed under `#` or `*`. */
  readonly notes = new Map<string, string[]>();
  readonly fields = new Map<string, string>();
  /** The labels since the last block. */
  labels: string[] = [];
  /** That of listings which name none. */
  language = '';
  /** It takes text from elsewhere. */
  isPartial = false;

  html(html: string): void {
    this.parts.push(html);
  }

  /** Running text, in an element or in several. */
  text(text: string, ...tags: string[]): void {
    const ends = tags.map((tag) => `</${tag.split(' ')[0]}>`).reverse();
    this.parts.push(tags.map((tag) => `<${tag}>`).join(''), { text }, ends.join(''));
  }
}

export const nameOf = (text: string): string => text.replace(/\s+/g, ' ').trim().toLowerCase();

/** The anchor that Docutils and Sphinx make of a name. */
export function idOf(name: string): string {
  const ascii = name
    .toLowerCase()
    .normalize('NFKD')
    .replace(/[^\s!-~]/g, '');
  return ascii.replace(/[^a-z\d]+/g, '-').replace(/^[-\d]+|-$/g, '');
}
