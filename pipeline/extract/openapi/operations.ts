import type { Access } from './access.ts';
import { heading, joined, labelled, list, type Markup, paragraph, section } from './markup.ts';
import type { Messages } from './messages.ts';
import type { References } from './references.ts';
import { at, isNode, type Node, textAt, type Value } from './values.ts';

const METHOD = /^(?:get|put|post|delete|options|head|patch|trace|query|x-amazon-apigateway-any-method)$/i;
const MAX_NESTED_CALLBACKS = 8;
/** A longer summary is a description, and stays out of the heading. */
const MAX_TITLE = 150;

/** A webhook or a callback is a request that the API sends, so the API's servers and logins do not hold for it. */
type Kind = '' | 'Webhook' | 'Callback';

/** Writes a section for each operation, with all that it inherits from its path and from the file. */
export class Operations {
  readonly #root: Node;
  readonly #markup: Markup;
  readonly #references: References;
  readonly #messages: Messages;
  readonly #access: Access;
  /** The operations whose callbacks are being written. */
  readonly #open = new Set<Value>();

  constructor(root: Node, markup: Markup, references: References, messages: Messages, access: Access) {
    this.#root = root;
    this.#markup = markup;
    this.#references = references;
    this.#messages = messages;
    this.#access = access;
  }

  pathItem(path: string, value: Value, level: number, kind: Kind = ''): string {
    const markup = this.#markup;
    const { node: item, missing } = this.#references.resolve(value);
    const operations = [
      ...[...item].filter(([key, own]) => METHOD.test(key) && isNode(own)),
      ...markup.entries(item.get('additionalOperations')),
    ];
    const sections = operations.map(([key, operation]) => {
      const method = key.startsWith('x-') ? 'ANY' : key.toUpperCase();
      return this.#operation(joined([kind, markup.code(`${method} ${path}`)], ' '), path, item, operation, level, kind);
    });
    // A path without operations may still say something.
    if (sections.length === 0 || missing)
      sections.push(this.#operation(joined([kind, markup.code(path)], ' '), path, item, value, level, kind));
    return joined(sections);
  }

  callback(value: Value, name: string, level: number): string {
    const markup = this.#markup;
    const { node, missing } = this.#references.resolve(value);
    const items = markup.ownEntries(node).filter(([, item]) => isNode(item));
    const sections = items.map(([expression, item]) => this.pathItem(expression, item, level + 1, 'Callback'));
    return heading(level, `Callback ${markup.code(name)}`) + labelled('See', missing) + joined(sections);
  }

  #operation(title: string, path: string, item: Node, value: Value, level: number, kind: Kind): string {
    const markup = this.#markup;
    const { node: operation, missing } = this.#references.resolve(value);
    const summaries = [operation, item].map((own) => textAt(own, 'summary'));
    const summary = summaries.find((own) => own !== '' && own.length <= MAX_TITLE);
    const descriptions = new Set([...summaries, textAt(item, 'description'), textAt(operation, 'description')]);
    if (summary) descriptions.delete(summary);
    const inherited = (key: string): Value => operation.get(key) ?? this.#root.get(key);
    const parameters = this.#parameters(item, operation);
    const isBody = ({ node }: { node: Node }): boolean => node.get('in') === 'body';
    const body = operation.get('requestBody') ?? parameters.find(isBody)?.value;
    const hasForm = parameters.some(({ node }) => node.get('in') === 'formData');
    const samples = markup.items(operation.get('x-codeSamples') ?? operation.get('x-code-samples'));
    const below = level + 1;
    return joined([
      heading(level, joined([title, markup.text(summary)], ': ')),
      labelled('See', missing),
      operation.get('deprecated') === true ? paragraph('<b>Deprecated.</b>') : '',
      this.#facts(path, item, operation, kind),
      ...[...descriptions].map((own) => markup.prose(own, level)),
      markup.externalDocs(operation),
      section(
        below,
        'Parameters',
        labelled('The form is sent as', hasForm ? markup.codes(inherited('consumes')) : '') +
          list(parameters.flatMap((own) => (isBody(own) ? [] : this.#messages.parameter(own.value)))),
      ),
      body === undefined ? '' : this.#requestBody(body, below, inherited('consumes')),
      ...markup
        .ownEntries(operation.get('responses'))
        .map(
          ([status, response]) =>
            heading(below, status === 'default' ? 'Default response' : `Response ${markup.text(status)}`) +
            this.#messages.message(response, below, inherited('produces')),
        ),
      section(below, 'Code samples', joined(samples.map((sample) => this.#sample(sample)))),
      this.#callbacks(value, operation, below),
    ]);
  }

  #facts(path: string, item: Node, operation: Node, kind: Kind): string {
    const markup = this.#markup;
    const access = this.#access;
    const servers = [operation, item].map((own) => markup.items(own.get('servers'))).find((own) => own.length > 0);
    const base = kind ? '' : textAt((servers ?? access.servers(operation.get('schemes')))[0], 'url');
    const security = operation.get('security') ?? (kind ? undefined : this.#root.get('security'));
    return list([
      labelled('URL', base && markup.code(base.replace(/\/$/, '') + path)),
      servers ? paragraph('Servers:') + access.serverList(servers) : '',
      labelled('Operation ID', markup.code(operation.get('operationId'))),
      labelled(
        'Tags',
        joined(
          markup.items(operation.get('tags')).map((tag) => markup.text(tag)),
          ', ',
        ),
      ),
      access.requirement(security),
    ]);
  }

  /** An operation's parameter replaces that of its path with the same name and place. */
  #parameters(item: Node, operation: Node): { value: Value; node: Node }[] {
    const found = new Map<string, { value: Value; node: Node }>();
    for (const value of [item, operation].flatMap((own) => this.#markup.items(own.get('parameters')))) {
      const { node, missing } = this.#references.resolve(value);
      const key = missing || `${textAt(node, 'in')} ${textAt(node, 'name')}`;
      this.#markup.spend(key.length);
      found.set(key, { value, node });
    }
    return [...found.values()];
  }

  #requestBody(body: Value, level: number, mediaTypes: Value): string {
    const name = this.#markup.code(this.#references.resolve(body).node.get('name'));
    return heading(level, 'Request body') + labelled('Name', name) + this.#messages.message(body, level, mediaTypes);
  }

  #sample(sample: Value): string {
    const markup = this.#markup;
    const reference = textAt(sample, 'source', '$ref');
    const label = markup.text(at(sample, 'label') ?? at(sample, 'lang')) || 'Sample';
    if (reference) return labelled(label, this.#references.missing(reference));
    return paragraph(`${label}:`) + markup.source(textAt(sample, 'source'), textAt(sample, 'lang'));
  }

  #callbacks(identity: Value, operation: Node, level: number): string {
    const callbacks = this.#markup.entries(operation.get('callbacks'));
    if (callbacks.length === 0) return '';
    if (this.#open.has(identity)) return paragraph('Its callbacks are as above.');
    if (this.#open.size >= MAX_NESTED_CALLBACKS) {
      this.#markup.isPartial = true;
      return paragraph('Its callbacks are nested too deep to be shown.');
    }
    this.#open.add(identity);
    const html = joined(callbacks.map(([name, callback]) => this.callback(callback, name, level)));
    this.#open.delete(identity);
    return html;
  }
}
