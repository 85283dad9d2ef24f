// Puts the shapes in the XML of a slide in reading order.

import { parseDocument } from 'htmlparser2';
import { childrenOf, type Element, elementsIn, localName } from '../../xml.ts';
import { inReadingOrder, type SlideBox } from './order.ts';

/** Deeper groups keep their order. */
const MAX_DEPTH = 8;

export interface Shapes {
  /** The local names of a slide's element and of a group's. */
  slide: string;
  group: string;
  /** Null for an element that is no shape, which stays where it is. */
  boxOf(element: Element): SlideBox | null;
}

export function rearranged(xml: string, { slide, group, boxOf }: Shapes): string {
  const root = parseDocument(xml, { xmlMode: true, withStartIndices: true, withEndIndices: true });
  const endOf = ({ endIndex }: Element): number => (endIndex as number) + 1;
  /** The XML from `start` to `end`, with other text in the place of each of these elements. */
  const spliced = (start: number, end: number, elements: Element[], texts: string[]): string =>
    elements
      .map(({ startIndex }, at) => xml.slice(at ? endOf(elements[at - 1]) : start, startIndex as number) + texts[at])
      .join('') + xml.slice(elements.length > 0 ? endOf(elements[elements.length - 1]) : start, end);
  const written = (parent: Element, depth: number): string => {
    const holdsShapes = depth === 0 || (localName(parent.name) === group && depth < MAX_DEPTH);
    const boxes = (holdsShapes ? childrenOf(parent) : []).flatMap((element) => {
      const box = boxOf(element);
      return box ? { ...box, element } : [];
    });
    const texts = inReadingOrder(boxes).map(({ element }) => written(element, depth + 1));
    return spliced(
      parent.startIndex as number,
      endOf(parent),
      boxes.map(({ element }) => element),
      texts,
    );
  };
  // An element of that name inside another is no slide.
  let end = 0;
  const slides = elementsIn(root, slide).filter((element) => {
    const isOuter = (element.startIndex as number) >= end;
    if (isOuter) end = endOf(element);
    return isOuter;
  });
  return spliced(
    0,
    xml.length,
    slides,
    slides.map((element) => written(element, 0)),
  );
}
