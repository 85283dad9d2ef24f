import { type Attributes, NO_ATTRIBUTES } from './attributes.ts';
import { BLOCK, HEAD_CONTENT, HEADING, SCOPE, TABLE_PART, traitsOf, VOID } from './tags.ts';
import { Element, type Node } from './tree.ts';

export const MAX_DEPTH = 512;

/**
 * One tag name. `depths` lists its positions on the stack, counted from 1, so that no look-up has to scan the stack.
 */
interface Tag {
  name: string;
  traits: number;
  depths: number[];
}

/** The stack of open elements, with the HTML standard's main rules for end tags that are left out or stray. */
export class OpenElements {
  readonly root = new Element('#document', NO_ATTRIBUTES, BLOCK, null, 0);
  readonly elements: Element[] = [this.root];
  current: Element = this.root;
  private readonly tags = new Map<string, Tag>();
  private readonly stack: Tag[] = [];
  /** The depths of the open elements that have the `SCOPE` trait and, in `blocks`, the `BLOCK` trait. */
  private readonly scopes: number[] = [];
  private readonly blocks: number[] = [];
  private readonly paragraph = this.tag('p');

  addText(text: string): void {
    if (this.current.name === 'head' && text.trim() !== '') this.pop();
    append(this.current, text);
  }

  start(name: string, attributes: Attributes): Element {
    const tag = this.tag(name);
    this.closeImplied(tag);
    if (this.stack.length >= MAX_DEPTH && !(tag.traits & VOID)) this.pop();
    const parent = this.current;
    const element = new Element(tag.name, attributes, tag.traits, parent, this.elements.length);
    this.elements.push(element);
    append(parent, element);
    if (tag.traits & VOID) return element;
    const depth = this.stack.push(tag);
    tag.depths.push(depth);
    if (tag.traits & SCOPE) this.scopes.push(depth);
    if (tag.traits & BLOCK) this.blocks.push(depth);
    this.current = element;
    return element;
  }

  end(name: string): void {
    // Browsers put whatever follows these back into the body.
    if (name === 'body' || name === 'html') return;
    if (name === this.current.name) {
      this.pop();
      return;
    }
    const { traits, depths } = this.tag(name);
    const depth = top(depths);
    if (name === 'br') this.start(name, NO_ATTRIBUTES);
    else if (traits & HEADING && this.current.traits & HEADING) this.pop();
    else if (traits & TABLE_PART) this.closeWithin(depth, this.depthOf('table'));
    // A stray `</span>` or `</form>` must not end the blocks that were opened inside it.
    else if (name === 'form' || (traits === 0 && !name.includes('-') && name !== 'a' && name !== 'button')) {
      this.closeWithin(depth, top(this.blocks));
    } else this.closeWithin(depth, name === 'template' ? 0 : top(this.scopes));
  }

  closeAll(): void {
    while (this.stack.length > 0) this.pop();
    this.root.last = this.elements.length - 1;
  }

  /** Closes the elements that this start tag ends implicitly, as `<li>` ends the previous `li`. */
  private closeImplied({ name, traits }: Tag): void {
    if (this.current.name === 'head' && !(traits & HEAD_CONTENT)) this.pop();
    if (name === 'a') this.closeWithin(this.depthOf('a'), top(this.blocks));
    else if (name === 'option' && this.current.name === 'option') this.pop();
    if (!(traits & BLOCK)) return;
    const scope = top(this.scopes);
    this.closeWithin(top(this.paragraph.depths), scope);
    if (traits & HEADING) {
      if (this.current.traits & HEADING) this.pop();
    } else if (name === 'li') {
      this.closeWithin(this.depthOf('li'), Math.max(scope, this.depthOf('ul'), this.depthOf('ol')));
    } else if (name === 'dd' || name === 'dt') {
      this.closeWithin(Math.max(this.depthOf('dd'), this.depthOf('dt')), Math.max(scope, this.depthOf('dl')));
    } else if (name === 'body') {
      this.closeWithin(this.depthOf('head'), 0);
    } else if (traits & TABLE_PART && name !== 'table') {
      const table = this.depthOf('table');
      this.closeWithin(Math.max(this.depthOf('td'), this.depthOf('th'), this.depthOf('caption')), table);
      if (name === 'td' || name === 'th') return;
      this.closeWithin(this.depthOf('tr'), table);
      if (name !== 'tr') this.closeWithin(Math.max(this.depthOf('thead'), this.depthOf('tbody')), table);
    }
  }

  /** Closes the element at `depth` and its descendants. Does nothing if `depth` is 0 or less than `limit`. */
  private closeWithin(depth: number, limit: number): void {
    if (depth === 0 || depth < limit) return;
    while (this.stack.length >= depth) this.pop();
  }

  private pop(): void {
    const tag = this.stack.pop() as Tag;
    tag.depths.pop();
    if (tag.traits & SCOPE) this.scopes.pop();
    if (tag.traits & BLOCK) this.blocks.pop();
    this.current.last = this.elements.length - 1;
    this.current = this.current.parent as Element;
  }

  private depthOf(name: string): number {
    return top(this.tag(name).depths);
  }

  private tag(name: string): Tag {
    let tag = this.tags.get(name);
    if (!tag) {
      tag = { name, traits: traitsOf(name), depths: [] };
      this.tags.set(name, tag);
    }
    return tag;
  }
}

/** Most elements have one child, and a `push` would make room for seventeen. */
function append(parent: Element, child: Node): void {
  if (parent.children.length === 0) parent.children = [child];
  else parent.children.push(child);
}

function top(depths: number[]): number {
  return depths.length === 0 ? 0 : depths[depths.length - 1];
}
