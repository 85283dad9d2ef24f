// A button usually names a command. Some hold content, and are buttons only so that a click unfolds more.

import { APART } from '../looks.ts';
import { BLOCK, HEADING, UNSEEN } from '../tags.ts';
import { type Element, type Node, rename, type Tree, textOf } from '../tree.ts';

/** In elements. */
const MAX_BUTTON = 40;
/** In characters. */
const MAX_COMMAND = 60;
/** A path, a status code with its meaning, or a question. */
const STATEMENT = /(?:^|[\s\p{L}])\/[\w{:.-]+[/}]|^[a-z]{3,7} ?\/[\w{]|^[1-5]\d\d ?\p{Lu}|^.{25,}[?？]$/u;
const METHOD = /^(?:GET|PUT|POST|PATCH|DELETE|HEAD|OPTIONS) ?\//;

const isStructure = ({ name, traits }: Element): boolean =>
  (traits & HEADING) !== 0 || /^(pre|[uod]l|table)$/.test(name);

const isWords = (node: Node): boolean =>
  typeof node === 'string' ? node.trim() !== '' : /^(a|b|strong|em|code)$/.test(node.name);

/** Turns a button that holds content into a line of text, with a gap between its parts. */
export function openButton({ elements }: Tree, button: Element): void {
  const { name, attributes, index, last, parent } = button;
  if (name !== 'button' || last - index > MAX_BUTTON) return;
  const inner = elements.slice(index + 1, last + 1).filter(({ traits }) => !(traits & UNSEEN));
  const text = textOf(button);
  const isContent =
    text.length > MAX_COMMAND ||
    STATEMENT.test(text) ||
    METHOD.test(text) ||
    (attributes.other('aria-expanded') !== undefined && inner.some((own) => own.name === 'strong')) ||
    inner.some((own) => own.name === 'code' || isStructure(own) || (own.name === 'p' && textOf(own) !== text));
  if (!isContent || attributes.other('type') === 'submit' || attributes.other('aria-haspopup')) return;
  if (inner.some(isStructure)) {
    rename(button, 'div');
    return;
  }
  const isInLine =
    !/^(div|section|article|main|body)$/.test(`${parent?.name}`) || parent?.children.slice(0, 10).some(isWords);
  rename(button, isInLine ? 'span' : 'p');
  button.cssLooks |= APART;
  for (const own of inner) {
    if (own.traits & BLOCK || own.parent?.children.every((child) => typeof child !== 'string')) own.cssLooks |= APART;
    if (own.traits & BLOCK) rename(own, 'span');
  }
}
