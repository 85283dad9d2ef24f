// What is sent and answered: parameters, headers, bodies, examples and links.

import { entry, IN_LIST, joined, labelled, list, type Markup, paragraph } from './markup.ts';
import type { References } from './references.ts';
import type { Schemas } from './schemas.ts';
import { at, isNode, type Node, textAt, textOf, type Value } from './values.ts';

const SERIALIZATION = ['contentType', 'style', 'explode', 'allowEmptyValue', 'allowReserved'];
/** In Swagger 2.0 a parameter is its own schema, but for these keys. */
const NOT_OF_SCHEMA = ['$ref', 'description', 'deprecated', 'example', 'examples'];

export class Messages {
  readonly #markup: Markup;
  readonly #references: References;
  readonly #schemas: Schemas;

  constructor(markup: Markup, references: References, schemas: Schemas) {
    this.#markup = markup;
    this.#references = references;
    this.#schemas = schemas;
  }

  /** The items of a list: a parameter or a header, and then its fields. Only a header is given its `name`. */
  parameter(value: Value, name?: string): string[] {
    const markup = this.#markup;
    const { node, missing } = this.#references.resolve(value);
    const path = name ?? textAt(node, 'name');
    const [[mediaType, media] = []] = markup.entries(node.get('content'));
    const inline = (): Node => new Map([...node].filter(([key]) => !NOT_OF_SCHEMA.includes(key)));
    const schema = node.get('schema') ?? at(media, 'schema') ?? inline();
    const { type, facts, notes, fields } = this.#schemas.describe(schema, path);
    const own = [
      missing,
      node.has('in') ? `in ${markup.text(node.get('in'))}` : '',
      type,
      node.get('required') === true ? 'required' : '',
      node.get('deprecated') === true ? 'deprecated' : '',
      mediaType ? `as ${markup.code(mediaType)}` : '',
      ...facts,
      ...this.#serialization(node),
    ];
    const description = markup.prose(node.get('description'), IN_LIST);
    const rest =
      (notes.startsWith(description) ? '' : description) + notes + this.#examples(node) + this.#examples(media);
    return [entry(path && markup.code(path), [...new Set(own)], rest), ...fields];
  }

  /** A request's body, or a response. `mediaTypes` are those of Swagger 2.0, which has them outside of it. */
  message(value: Value, level: number, mediaTypes?: Value): string {
    const markup = this.#markup;
    const { node, missing } = this.#references.resolve(value);
    const examples = markup.entries(node.get('examples') ?? node.get('x-examples'));
    return joined([
      labelled('See', missing),
      paragraph(markup.text(node.get('summary'))),
      markup.prose(node.get('description'), level),
      node.get('required') === true ? paragraph('The body is required.') : '',
      this.#headers(node),
      node.has('schema') ? this.#body(markup.codes(mediaTypes), node.get('schema')) : '',
      ...examples.map(([type, example]) => markup.example(`Example (${markup.code(type)})`, example, type)),
      this.#content(node.get('content')),
      this.#titled(
        'Links',
        markup.entries(node.get('links')).map(([name, link]) => this.link(link, name)),
      ),
    ]);
  }

  example(value: Value, name: string, mediaType = ''): string {
    const markup = this.#markup;
    const label = `Example ${markup.code(name)}`;
    const { node, missing } = this.#references.resolve(value);
    const keys = ['value', 'dataValue', 'serializedValue'];
    // Many files have the bare value where its wrapper belongs.
    if (![...keys, 'summary', 'description', 'externalValue', '$ref'].some((key) => node.has(key)))
      return markup.example(label, value, mediaType);
    const facts = joined([missing, markup.text(node.get('summary'))], ', ');
    const lead = label + (facts && ` (${facts})`);
    const description = markup.prose(node.get('description'), IN_LIST);
    const shown = joined(keys.map((key) => markup.example(description ? 'Value' : lead, node.get(key), mediaType)));
    const external = labelled('Its value is at', markup.link(node.get('externalValue')));
    return (description || !shown ? entry(lead, [], description) : '') + shown + external;
  }

  link(value: Value, name: string): string {
    const markup = this.#markup;
    const { node, missing } = this.#references.resolve(value);
    const facts = ['operationId', 'operationRef', 'parameters', 'requestBody'].map((key) =>
      node.has(key) ? `${key} ${markup.code(node.get(key))}` : '',
    );
    const server = labelled('Server', markup.code(at(node, 'server', 'url')));
    const descriptions = [node, node.get('server')].map((own) => markup.prose(at(own, 'description'), IN_LIST));
    return entry(markup.code(name), [missing, ...facts], descriptions.join(server));
  }

  #titled(title: string, items: string[]): string {
    return items.length > 0 ? paragraph(`${title}:`) + list(items) : '';
  }

  #headers(owner: Value): string {
    const headers = this.#markup.entries(at(owner, 'headers'));
    return this.#titled(
      'Headers',
      headers.flatMap(([name, header]) => this.parameter(header, name)),
    );
  }

  #serialization(owner: Value): string[] {
    return SERIALIZATION.map((key) => (textAt(owner, key) ? `${key} ${this.#markup.code(at(owner, key))}` : ''));
  }

  #examples(owner: Value, mediaType = ''): string {
    const markup = this.#markup;
    const examples = at(owner, 'examples');
    return joined([
      markup.example('Example', at(owner, 'example'), mediaType),
      ...(isNode(examples)
        ? markup.entries(examples).map(([name, example]) => this.example(example, name, mediaType))
        : markup.items(examples).map((example) => markup.example('Example', example, mediaType))),
    ]);
  }

  #body(mediaTypes: string, schema: Value): string {
    const { type, facts, notes, fields } = this.#schemas.describe(schema);
    const lead = mediaTypes ? `Body in ${mediaTypes}` : 'Body';
    return paragraph(joined([lead, joined([type, ...facts], ', ')], ': ')) + notes + list(fields);
  }

  /** Media types that refer to the same schema share one list of its fields. */
  #content(content: Value): string {
    const markup = this.#markup;
    const groups = new Map<Value, { schema: Value; types: string[]; rests: string[] }>();
    for (const [type, value] of markup.entries(content)) {
      const { node: media, missing } = this.#references.resolve(value);
      const schema = media.get('schema') ?? media.get('itemSchema');
      const key = isNode(schema) && schema.size === 1 ? textOf(schema.get('$ref')) || schema : schema;
      const group = groups.get(key) ?? { schema, types: [], rests: [] };
      groups.set(key, group);
      const encodings = markup
        .entries(media.get('encoding'))
        .map(([name, own]) => entry(markup.code(name), this.#serialization(own), '') + this.#headers(own));
      group.types.push(type);
      group.rests.push(labelled('See', missing) + this.#titled('Encoding', encodings) + this.#examples(media, type));
    }
    return joined(
      [...groups.values()].map(
        ({ schema, types, rests }) => this.#body(markup.codes(types), schema) + joined([...new Set(rests)]),
      ),
    );
  }
}
