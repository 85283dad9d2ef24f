/** Documents that are joined by chains of near copies, as a union-find forest. A member is known by its number. */
export class Families {
  readonly #parents: number[] = [];
  /** These two hold at a family's root. */
  readonly #splits: (string | null)[] = [];
  readonly #lots: string[] = [];

  /** Gives its number. A new document has no split. */
  add(split: string | null, lot: string): number {
    this.#splits.push(split);
    this.#lots.push(lot);
    return this.#parents.push(this.#parents.length) - 1;
  }

  rootOf(member: number): number {
    const parents = this.#parents;
    let root = member;
    while (parents[root] !== root) root = parents[root] = parents[parents[root]];
    return root;
  }

  splitOf(member: number): string | null {
    return this.#splits[this.rootOf(member)];
  }

  /** The lowest of its family, which does not depend on the order in which they came. */
  lotOf(member: number): string {
    return this.#lots[this.rootOf(member)];
  }

  /** For two whose families have one split, or none. */
  join(one: number, other: number): void {
    const [child, root] = [this.rootOf(one), this.rootOf(other)];
    this.#parents[child] = root;
    this.#splits[root] ??= this.#splits[child];
    if (this.#lots[child] < this.#lots[root]) this.#lots[root] = this.#lots[child];
  }
}
