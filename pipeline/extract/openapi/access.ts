// Where an API is, and how one logs in to it.

import { entry, IN_LIST, joined, labelled, list, type Markup } from './markup.ts';
import type { References } from './references.ts';
import { at, type Node, textAt, textOf, type Value } from './values.ts';

const KINDS = new Map([
  ['apiKey', 'API key'],
  ['http', 'HTTP'],
  ['basic', 'HTTP basic'],
  ['oauth2', 'OAuth 2'],
  ['openIdConnect', 'OpenID Connect'],
  ['mutualTLS', 'mutual TLS'],
]);
const FLOW_URLS = ['authorizationUrl', 'deviceAuthorizationUrl', 'tokenUrl', 'refreshUrl', 'openIdConnectUrl'];

export class Access {
  readonly #root: Node;
  readonly #markup: Markup;
  readonly #references: References;
  readonly #schemes: Value;

  constructor(root: Node, markup: Markup, references: References) {
    this.#root = root;
    this.#markup = markup;
    this.#references = references;
    this.#schemes = at(root, 'components', 'securitySchemes') ?? root.get('securityDefinitions');
  }

  /** Those of the whole API. Swagger 2.0 has them in three fields, of which an operation may replace `schemes`. */
  servers(schemes: Value = this.#root.get('schemes')): Value[] {
    const [host, base] = [textAt(this.#root, 'host'), textAt(this.#root, 'basePath')];
    if (!host && !base) return this.#markup.items(this.#root.get('servers'));
    const starts = host ? this.#markup.items(schemes).map((scheme) => `${textOf(scheme)}://`) : [];
    return (starts.length > 0 ? starts : ['']).map((start) => new Map([['url', start + host + base]]));
  }

  serverList(servers: Value): string {
    const markup = this.#markup;
    const variable = ([name, own]: [string, Value]): string =>
      entry(
        markup.code(name),
        [at(own, 'default') === undefined ? '' : `default ${markup.code(at(own, 'default'))}`],
        markup.prose(at(own, 'description'), IN_LIST) + labelled('Values', markup.codes(at(own, 'enum'))),
      );
    const server = (own: Value): string =>
      entry(markup.code(at(own, 'url')), [], markup.prose(at(own, 'description'), IN_LIST)) +
      list(markup.entries(at(own, 'variables')).map(variable));
    return list(markup.items(servers).map(server));
  }

  /** What `security` asks for, on one line. Any one of its items will do, and each needs all of its schemes. */
  requirement(security: Value): string {
    const markup = this.#markup;
    if (!Array.isArray(security)) return '';
    const scheme = ([name, scopes]: [string, Value]): string => {
      const kind = this.#kind(this.#references.resolve(at(this.#schemes, name)).node);
      const facts = joined(
        [kind, Array.isArray(scopes) && scopes.length > 0 ? `scopes ${markup.codes(scopes)}` : ''],
        ', ',
      );
      return markup.code(name) + (facts && ` (${facts})`);
    };
    const choices = markup.items(security).map((own) => markup.entries(own).map(scheme).join(' and ') || 'none');
    return labelled('Authentication', choices.join(', or ') || 'none');
  }

  schemeList(): string {
    const markup = this.#markup;
    const urls = (flow: Value): string[] =>
      FLOW_URLS.map((key) => (textAt(flow, key) ? `${key} ${markup.code(at(flow, key))}` : ''));
    const scopes = (flow: Value): string[] =>
      markup
        .entries(at(flow, 'scopes'))
        .map(([name, meaning]) => entry(`Scope ${markup.code(name)}`, [], markup.prose(meaning, IN_LIST)));
    const items = markup.entries(this.#schemes).map(([name, value]) => {
      const { node, missing } = this.#references.resolve(value);
      const facts = [missing, this.#kind(node), node.has('flow') ? `flow ${markup.code(node.get('flow'))}` : ''];
      const flows = markup
        .ownEntries(node.get('flows'))
        .map(([kind, flow]) => entry(`Flow ${markup.code(kind)}`, urls(flow), '') + list(scopes(flow)));
      const description = markup.prose(node.get('description'), IN_LIST);
      return entry(markup.code(name), [...facts, ...urls(node)], description) + list([...flows, ...scopes(node)]);
    });
    return list(items);
  }

  #kind(scheme: Node): string {
    const markup = this.#markup;
    const type = textAt(scheme, 'type');
    const place = type === 'apiKey' ? `in ${markup.text(scheme.get('in'))} ${markup.code(scheme.get('name'))}` : '';
    const words = [scheme.get('scheme'), scheme.get('bearerFormat')].map((own) => markup.text(own));
    return joined([KINDS.get(type) ?? markup.text(type), ...words, place], ' ');
  }
}
