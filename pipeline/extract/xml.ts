// XML by the local names of its elements, as files use any prefix for a namespace.

import { DomUtils, Parser, parseDocument } from 'htmlparser2';

type Parent = ReturnType<typeof parseDocument> | Element;
export type Element = ReturnType<typeof DomUtils.findAll>[number];
export type Attributes = Record<string, string | undefined>;

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

export const parseXml = (xml: string): ReturnType<typeof parseDocument> => parseDocument(xml, { xmlMode: true });

/** At any depth. */
export function elementsIn(parent: Parent, name: string): Element[] {
  return DomUtils.findAll((element) => localName(element.name) === name, parent.children);
}

export const childrenOf = (parent: Parent): Element[] =>
  parent.children.filter((node): node is Element => 'attribs' in node);

export const textIn = (element: Element | undefined): string => (element ? DomUtils.textContent(element).trim() : '');

export function attributeOf(attributes: Attributes, name: string): string | undefined {
  for (const key in attributes) if (localName(key) === name) return attributes[key];
  return undefined;
}

export interface XmlHandler {
  open(name: string, attributes: Attributes): void;
  text(text: string): void;
  close(name: string): void;
}

/** For XML that may be too large to hold as a tree. */
export function scanXml(xml: string, { open, text, close }: XmlHandler): void {
  const onopentag = (name: string, attributes: Attributes): void => open(localName(name), attributes);
  new Parser({ onopentag, ontext: text, onclosetag: (name) => close(localName(name)) }, { xmlMode: true }).end(xml);
}
