import type { Address } from '../data.ts';

export type Child = Node | string | null | false;

/** Makes an element from `tag.class.class`. A string child is always text. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag as Tag);
  if (classes.length > 0) element.className = classes.join(' ');
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/** `shown` is its text, perhaps with marks. */
export function link({ text, cut }: Address, shown: Child[] = [text]): HTMLElement {
  if (cut || !/^https?:\/\//.test(text)) return el('span.url', {}, ...shown, cut && '…');
  return el('a.url', { href: text, rel: 'noreferrer', target: '_blank' }, ...shown);
}

/** One of our own sentences, with what stands in backticks set as code. */
export function prose(sentence: string): Child[] {
  return sentence.split('`').map((part, at) => (at % 2 === 0 ? part : el('code', {}, part)));
}

export function section(id: string, heading: string, lead: string | Child[], ...children: Child[]): HTMLElement {
  const head = [
    el('h2', { id: `${id}-heading` }, heading),
    el('p.lead', {}, ...(typeof lead === 'string' ? prose(lead) : lead)),
  ];
  return el('section', { id, 'aria-labelledby': `${id}-heading` }, ...head, ...children);
}

export function nothing(message: string): HTMLElement {
  return el('p.nothing', {}, ...prose(message));
}

/** A row that opens. Its body is made when it is first wanted. */
export function disclosure(summary: Child[], body: () => Child[], open = false): HTMLDetailsElement {
  const details = el('details', open ? { open: '' } : {}, el('summary', {}, ...summary));
  const fill = (): void => details.append(el('div.body', {}, ...body()));
  if (open) fill();
  else details.addEventListener('toggle', fill, { once: true });
  return details;
}

export function searchBox(name: string, onInput: (query: string) => void): HTMLInputElement {
  const input = el('input', { type: 'search', 'aria-label': name, placeholder: name });
  input.addEventListener('input', () => onInput(input.value.trim()));
  return input;
}

/** Shows a list in `into` some rows at a time. The footer says how many there are, and has the button for more. */
export function pager<T>(
  into: HTMLElement,
  step: number,
  noun: string,
): { footer: HTMLElement; show(items: T[], rowOf: (item: T) => HTMLElement): void } {
  const status = el('span', { role: 'status' });
  const more = el('button', { type: 'button' }, `More ${noun}s`);
  return {
    footer: el('div.pager', {}, status, more),
    show(items, rowOf) {
      const extend = (): HTMLElement[] => {
        const rows = items.slice(into.children.length, into.children.length + step).map(rowOf);
        into.append(...rows);
        more.hidden = into.children.length === items.length;
        const shown = more.hidden ? '' : `${figure(into.children.length)} of `;
        status.textContent = items.length === 0 ? `No ${noun} matches.` : shown + counted(items.length, noun);
        return rows;
      };
      into.replaceChildren();
      extend();
      // The keyboard goes on at the first new row, since the button may be gone.
      more.onclick = () => extend()[0].querySelector<HTMLElement>('summary, [tabindex]')?.focus();
    },
  };
}

/** The day of a time in ISO 8601. */
export function day(time: string): string {
  return time.slice(0, 10);
}

export function figure(value: number): string {
  return value.toLocaleString('en');
}

export function counted(count: number, noun: string): string {
  return `${figure(count)}\u00a0${noun}${count === 1 ? '' : 's'}`;
}

/** Never rounded to all or none. */
export function percent(part: number, total: number): string {
  const value = total === 0 ? 0 : (100 * part) / total;
  if (value > 0 && value < 1) return '<1%';
  return value > 99 && value < 100 ? '>99%' : `${Math.round(value)}%`;
}
