// Where the shapes of an odp slide stand.

import { attributeOf, childrenOf, type Element, elementsIn, textIn } from '../../xml.ts';
import type { Placed } from './order.ts';
import { rearranged } from './rearrange.ts';

const POINTS: Record<string, number> = { cm: 72 / 2.54, mm: 72 / 25.4, in: 72, pt: 1, pc: 12, px: 0.75 };
const FURNITURE = /^(?:header|footer|date-time|page-number)$/;

const points = (length = ''): number => Number.parseFloat(length) * (POINTS[length.slice(-2)] ?? 1);

/** The box around a shape, or around all those of a group. */
function placeOf(shape: Element): Placed | null {
  const corners = (shape.name === 'draw:g' ? childrenOf(shape).flatMap((part) => placeOf(part) ?? []) : []).flatMap(
    ({ x, y }) => [0, 1].map((side) => [x[side], y[side]]),
  );
  const [x, y, width, height, x1, y1, x2, y2] = ['x', 'y', 'width', 'height', 'x1', 'y1', 'x2', 'y2'].map((name) =>
    points(attributeOf(shape.attribs, name)),
  );
  // A shape that is turned has its place in its transform.
  const transform = attributeOf(shape.attribs, 'transform') ?? '';
  const moved = /translate ?\(([^ ,)]+)[ ,]+([^ )]+)/.exec(transform);
  const angle = Number(/rotate ?\(([^)]*)/.exec(transform)?.[1] ?? 0);
  const [left, top] = moved ? [points(moved[1]), points(moved[2])] : [x, y];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (const across of [0, width])
    for (const down of [0, height || 0])
      corners.push([left + across * cos + down * sin, top - across * sin + down * cos]);
  const known = [...corners, [x1, y1], [x2, y2]].filter((corner) => corner.every(Number.isFinite));
  const span = (axis: number): [number, number] => {
    const sorted = known.map((corner) => corner[axis]).sort((a, b) => a - b);
    return [sorted[0], sorted[sorted.length - 1]];
  };
  return known.length > 0 ? { x: span(0), y: span(1) } : null;
}

export const withSlidesArranged = (xml: string): string =>
  rearranged(xml, {
    slide: 'page',
    group: 'g',
    boxOf(shape) {
      if (!shape.name.startsWith('draw:')) return null;
      const role = attributeOf(shape.attribs, 'class') ?? '';
      const text = FURNITURE.test(role) ? '' : elementsIn(shape, 'p').map(textIn).join('');
      return { text, isTitle: role === 'title', place: placeOf(shape) };
    },
  });
