import { Access } from './access.ts';
import { entry, heading, IN_LIST, joined, labelled, list, type Markup, paragraph, section } from './markup.ts';
import { Messages } from './messages.ts';
import { Operations } from './operations.ts';
import { References } from './references.ts';
import { Schemas } from './schemas.ts';
import { at, type Node, type Value } from './values.ts';

function overview(root: Node, markup: Markup, references: References, access: Access): string {
  const { node: info, missing } = references.resolve(root.get('info'));
  const [contact, license] = [at(info, 'contact'), at(info, 'license')];
  const people = [markup.text(at(contact, 'name')), markup.text(at(contact, 'email')), markup.link(at(contact, 'url'))];
  const terms = [markup.link(at(license, 'url'), at(license, 'name')), markup.code(at(license, 'identifier'))];
  const tag = (own: Value): string =>
    entry(
      `<b>${markup.text(at(own, 'name') ?? own)}</b>`,
      [markup.text(at(own, 'summary') ?? at(own, 'x-displayName'))],
      markup.prose(at(own, 'description'), IN_LIST) + markup.externalDocs(own),
    );
  return joined([
    heading(1, markup.text(at(info, 'title')) || 'API'),
    paragraph(markup.text(at(info, 'summary'))),
    list([
      labelled('Version', markup.text(at(info, 'version'))),
      labelled('Contact', joined(people, ', ')),
      labelled('License', joined(terms, ', ')),
      labelled('Terms of service', markup.link(at(info, 'termsOfService'))),
    ]),
    labelled('See', missing),
    markup.prose(at(info, 'description'), 1),
    markup.externalDocs(root),
    section(2, 'Servers', access.serverList(access.servers())),
    section(2, 'Authentication', access.schemeList() + access.requirement(root.get('security'))),
    section(2, 'Tags', list(markup.items(root.get('tags')).map(tag))),
  ]);
}

/** A whole description as HTML. Named schemas are written out down to `reach` levels of fields. */
export function outline(root: Node, markup: Markup, reach: number): string {
  const references = new References(root, markup);
  const components = (kind: string, inSwagger = kind): [string, Value][] =>
    markup.entries(at(root, 'components', kind) ?? (root.has('swagger') ? root.get(inSwagger) : undefined));
  const schemas = new Schemas(markup, references, components('schemas', 'definitions'), reach);
  const access = new Access(root, markup, references);
  const messages = new Messages(markup, references, schemas);
  const operations = new Operations(root, markup, references, messages, access);

  const pathItems = (key: string, kind?: 'Webhook'): string => {
    const { node, missing } = references.resolve(root.get(key));
    const items = (kind ? markup.entries(node) : markup.ownEntries(node)).filter(([path]) => path !== '$ref');
    return (
      section(2, key, labelled('See', missing)) +
      joined(items.map(([path, item]) => operations.pathItem(path, item, 2, kind)))
    );
  };
  const titled = (label: string, write: (value: Value) => string) => (value: Value, name: string) =>
    heading(3, `${label} ${markup.code(name)}`) + write(value);
  // What may refer to another kind comes before that kind.
  const kinds: Record<string, (value: Value, name: string) => string> = {
    pathItems: (value, name) => operations.pathItem(name, value, 3),
    callbacks: (value, name) => operations.callback(value, name, 3),
    requestBodies: titled('Request body', (value) => messages.message(value, 3)),
    responses: titled('Response', (value) => messages.message(value, 3)),
    parameters: titled('Parameter', (value) => list(messages.parameter(value))),
    headers: (value, name) => heading(3, `Header ${markup.code(name)}`) + list(messages.parameter(value, name)),
    links: (value, name) => heading(3, `Link ${markup.code(name)}`) + messages.link(value, name),
    examples: (value, name) => heading(3, `Example ${markup.code(name)}`) + messages.example(value, name),
  };

  const main = [
    overview(root, markup, references, access),
    pathItems('paths'),
    pathItems('x-ms-paths'),
    pathItems('webhooks', 'Webhook'),
    pathItems('x-webhooks', 'Webhook'),
  ];
  const unused = Object.entries(kinds).flatMap(([kind, write]) =>
    components(kind).map(([name, value]) => (references.reached.has(value) ? '' : write(value, name))),
  );
  return joined([...main, section(2, 'Schemas', schemas.sections(3)), section(2, 'Other components', joined(unused))]);
}
