// A schema as a list of fields. Each has its whole path, such as `owner.pets[].name`, so that it can be read alone.

import { entry, heading, IN_LIST, joined, labelled, list, type Markup, paragraph } from './markup.ts';
import { nameIn, type References } from './references.ts';
import { at, isNode, MAX_DEPTH, type Node, textAt, textOf, type Value } from './values.ts';

const FLAGS: Record<string, string> = {
  deprecated: 'deprecated',
  nullable: 'nullable',
  'x-nullable': 'nullable',
  readOnly: 'read-only',
  writeOnly: 'write-only',
  uniqueItems: 'unique items',
};
/** These are shown under their own names. */
const CONSTRAINTS = new Set(
  `format default const minimum exclusiveMinimum maximum exclusiveMaximum multipleOf minLength maxLength pattern minItems
  maxItems minContains maxContains minProperties maxProperties dependentRequired contentMediaType contentEncoding
  collectionFormat xml`.split(/\s+/),
);
const CHOICES: Record<string, string> = { oneOf: 'One of', anyOf: 'Any of' };
const CONDITIONS: Record<string, string> = {
  not: 'Must not match',
  if: 'If it matches',
  // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
  then: 'Then',
  else: 'Otherwise',
  contains: 'Contains',
  additionalItems: 'Further items',
  unevaluatedItems: 'Further items',
  propertyNames: 'Its keys',
  contentSchema: 'Decoded',
};
const OTHER_KEYS = ['additionalProperties', 'unevaluatedProperties'];
const NESTING = ['properties', 'items', 'allOf', 'oneOf', 'anyOf', '$ref', ...OTHER_KEYS];

/** Where in a body or parameter a schema is met. */
interface Place {
  path: string;
  /** For how many more levels of fields a named schema is written out. */
  reach: number;
  /** The path at which each named schema has been written out. */
  shown: Map<Node, string>;
  /** The schemas around it. */
  open: Set<Node>;
}

/** A schema in words. `notes` are its description and examples, and `fields` the items of a list. */
export interface Described {
  type: string;
  facts: string[];
  notes: string;
  fields: string[];
}

/** The schemas that all hold at one place, and in words those that are not written out there. */
interface Parts {
  nodes: Node[];
  names: string[];
  elsewhere: string[];
}

export class Schemas {
  readonly #markup: Markup;
  readonly #references: References;
  readonly #reach: number;
  readonly #names = new Map<Value, string>();
  readonly #written = new Set<Value>();
  /** The named schemas that need a section of their own. */
  readonly #listed = new Set<Value>();
  #depth = 0;

  constructor(markup: Markup, references: References, named: [string, Value][], reach: number) {
    this.#markup = markup;
    this.#references = references;
    this.#reach = reach;
    for (const [name, schema] of named) if (isNode(schema) && !this.#names.has(schema)) this.#names.set(schema, name);
  }

  /** `path` is the name of the parameter or header, and empty for a body. */
  describe(schema: Value, path = ''): Described {
    return this.#describe([schema], { path, reach: this.#reach, shown: new Map(), open: new Set() });
  }

  /** A section for each schema that has been only named somewhere, or not used at all. */
  sections(level: number): string {
    const sections = new Map<Value, string>();
    const write = (schema: Value): void => {
      const place: Place = { path: '', reach: 0, shown: new Map(), open: new Set() };
      const { type, facts, notes, fields } = this.#describe([schema], place, schema);
      const title = heading(level, this.#markup.text(this.#names.get(schema)));
      sections.set(schema, title + labelled('Type', joined([type, ...facts], ', ')) + notes + list(fields));
    };
    for (const schema of this.#names.keys()) if (!this.#written.has(schema)) this.#listed.add(schema);
    // Writing one may list further ones, which this loop then meets.
    for (const schema of this.#listed) write(schema);
    return joined([...this.#names.keys()].map((schema) => sections.get(schema) ?? ''));
  }

  /** Follows `$ref` and `allOf`. `subject` is written out in any case. */
  #gather(schemas: Value[], { path, reach, shown, open }: Place, subject: Value): Parts {
    const markup = this.#markup;
    const parts: Parts = { nodes: [], names: [], elsewhere: [] };
    const all = new Set(schemas);
    for (const schema of all) {
      if (schema === false) parts.elsewhere.push('not allowed');
      if (!isNode(schema)) continue;
      const name = schema === subject ? undefined : this.#names.get(schema);
      // One without fields, such as a list of values, is short, and is written out at any depth.
      const isFlat = !NESTING.some((key) => schema.has(key));
      if (name !== undefined) {
        const earlier = isFlat ? undefined : shown.get(schema);
        if (earlier !== undefined) {
          parts.elsewhere.push(`${markup.code(name)} as ${earlier ? `at ${markup.code(earlier)}` : 'above'}`);
          continue;
        }
        if (open.has(schema) || (reach <= 0 && !(isFlat && this.#reach > 0))) {
          this.#listed.add(schema);
          parts.elsewhere.push(`schema ${markup.code(name)}`);
          continue;
        }
        shown.set(schema, path);
        parts.names.push(markup.code(name));
      } else if (open.has(schema)) {
        parts.elsewhere.push('recursive');
        continue;
      }
      this.#written.add(schema);
      parts.nodes.push(schema);
      const reference = textAt(schema, '$ref') || textAt(schema, '$dynamicRef');
      if (reference) {
        const target = this.#references.target(reference);
        if (isNode(target) && !this.#names.has(target)) this.#names.set(target, nameIn(reference));
        if (target === undefined) parts.elsewhere.push(this.#references.missing(reference));
        else all.add(target);
      }
      for (const part of markup.items(schema.get('allOf'))) all.add(part);
      for (const [own, inner] of [...markup.entries(schema.get('$defs')), ...markup.entries(schema.get('definitions'))])
        if (isNode(inner)) {
          if (!this.#names.has(inner)) this.#names.set(inner, own);
          this.#listed.add(inner);
        }
    }
    return parts;
  }

  #describe(schemas: Value[], place: Place, subject?: Value): Described {
    const markup = this.#markup;
    const { nodes, names, elsewhere } = this.#gather(schemas, place, subject);
    for (const node of nodes) place.open.add(node);
    const all = (key: string): Value[] => nodes.flatMap((node) => (node.has(key) ? [node.get(key)] : []));
    const types = new Set(
      all('type').map((type) =>
        markup
          .items(type)
          .map((own) => markup.text(own ?? 'null'))
          .join(' or '),
      ),
    );
    const facts = nodes.flatMap((node) => this.#facts(node));
    let notes = joined([...new Set(nodes.map((node) => this.#notes(node)))]);
    let fields = this.#fields(nodes, place);
    let type = joined([...types], ' and ') || (all('properties').length > 0 ? 'object' : '');

    const items = all('items').filter((own) => !Array.isArray(own));
    if (items.length > 0) {
      const item = this.#inner(items, { ...place, path: `${place.path}[]` });
      type = joined([type.replace(/^array or (.*)/, '$1 or array') || 'array', item.type], ' of ');
      const hasMore = item.facts.length > 0 || item.notes !== '';
      const own = hasMore ? entry(markup.code(`${place.path}[]`), [item.type, ...item.facts], item.notes) : '';
      fields = [own, ...item.fields, ...fields];
    }
    notes += joined(nodes.map((node) => this.#alternatives(node, place)));
    for (const node of nodes) place.open.delete(node);
    type = joined([joined([type, joined(names, ' and ')], ' '), ...elsewhere], ' and ');
    return { type, facts: [...new Set(facts)], notes, fields };
  }

  #inner(schemas: Value[], place: Place): Described {
    this.#markup.spend(0);
    if (this.#depth >= MAX_DEPTH) {
      this.#markup.isPartial = true;
      return { type: 'nested too deep to be shown', facts: [], notes: '', fields: [] };
    }
    this.#depth++;
    const described = this.#describe(schemas, place);
    this.#depth--;
    return described;
  }

  #facts(node: Node): string[] {
    return this.#markup.entries(node).flatMap(([key, value]) => {
      if (Object.hasOwn(FLAGS, key)) return value === true ? FLAGS[key] : [];
      if (OTHER_KEYS.includes(key) && typeof value === 'boolean') return value ? 'any other keys' : 'no other keys';
      return CONSTRAINTS.has(key) ? `${key} ${this.#markup.code(value)}` : [];
    });
  }

  #notes(node: Node): string {
    const markup = this.#markup;
    const [title, description] = [textAt(node, 'title'), textAt(node, 'description')];
    const discriminator = node.get('discriminator');
    const mapping = markup
      .entries(at(discriminator, 'mapping'))
      .map(([value, target]) => `${markup.code(value)} for ${markup.code(nameIn(textOf(target)))}`);
    const meanings = node.get('x-enumDescriptions') ?? node.get('x-enum-descriptions');
    const values = markup.items(node.get('enum'));
    const explained = Array.isArray(meanings) ? values.map((own, n) => [own, meanings[n]]) : markup.entries(meanings);
    return joined([
      markup.prose(description, IN_LIST),
      title === description || title === this.#names.get(node) ? '' : labelled('Title', markup.text(title)),
      labelled('Values', markup.codes(values)),
      list(explained.map(([value, meaning]) => entry(markup.code(value), [], markup.prose(meaning, IN_LIST)))),
      labelled(
        'Told apart by',
        joined([markup.code(at(discriminator, 'propertyName') ?? discriminator), mapping.join(', ')], ': '),
      ),
      ...[node.get('example'), node.get('x-example'), ...markup.items(node.get('examples'))].map((own) =>
        markup.example('Example', own),
      ),
      markup.externalDocs(node),
    ]);
  }

  /** The properties, and the positions of a tuple, each followed by its own fields. */
  #fields(nodes: Node[], place: Place): string[] {
    const markup = this.#markup;
    const byPath = new Map<string, Value[]>();
    const pathOf = (name: string): string => {
      markup.spend(place.path.length + name.length);
      return place.path ? `${place.path}.${name}` : name;
    };
    const add = (path: string, schema: Value): void => {
      markup.spend(path.length / 4);
      if (!byPath.get(path)?.push(schema)) byPath.set(path, [schema]);
    };
    const required = new Set<string>();
    for (const node of nodes) {
      for (const [name, schema] of markup.entries(node.get('properties'))) add(pathOf(name), schema);
      for (const [pattern, schema] of markup.entries(node.get('patternProperties')))
        add(pathOf(`/${pattern}/`), schema);
      for (const key of OTHER_KEYS) if (isNode(node.get(key))) add(pathOf('*'), node.get(key));
      const tuple = node.get('prefixItems') ?? node.get('items');
      if (Array.isArray(tuple))
        for (const [n, schema] of markup.items(tuple).entries()) add(`${place.path}[${n}]`, schema);
      const names = node.get('required');
      if (Array.isArray(names)) for (const name of markup.items(names)) required.add(pathOf(textOf(name)));
    }
    for (const path of required) if (!byPath.has(path)) byPath.set(path, []);
    return [...byPath].flatMap(([path, schemas]) => {
      const { type, facts, notes, fields } = this.#inner(schemas, { ...place, path, reach: place.reach - 1 });
      return [entry(markup.code(path), [type, required.has(path) ? 'required' : '', ...facts], notes), ...fields];
    });
  }

  /** The choices and conditions, each with a list of its own. */
  #alternatives(node: Node, place: Place): string {
    const markup = this.#markup;
    const item = (label: string, schema: Value): string => {
      const { type, facts, notes, fields } = this.#inner([schema], place);
      return entry(label, [type, ...facts], notes) + list(fields);
    };
    const html = markup.entries(node).map(([key, value]) => {
      if (Object.hasOwn(CHOICES, key))
        return paragraph(`${CHOICES[key]}:`) + list(markup.items(value).map((own, n) => item(`Option ${n + 1}`, own)));
      if (Object.hasOwn(CONDITIONS, key)) return list([item(CONDITIONS[key], value)]);
      if (key !== 'dependentSchemas') return '';
      return list(markup.entries(value).map(([name, own]) => item(`If it has ${markup.code(name)}`, own)));
    });
    return joined(html);
  }
}
