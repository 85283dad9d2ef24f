// SmartArt is a tree of points. Its file lists them in any order, and says elsewhere which lies under which.

import { escapeText } from 'entities/escape';
import { groupBy } from '../../corpus/group.ts';
import { elementsIn, parseXml } from '../xml.ts';
import { runText } from './comments.ts';
import { INDENT } from './marks.ts';

const MAX_DEPTH = 8;

/** The text of each point in a diagram's data, in the order of its outline. */
export function outlineOf(xml: string): { text: string; depth: number }[] {
  const root = parseXml(xml);
  const points = new Map(elementsIn(root, 'pt').map((point) => [point.attribs.modelId, point]));
  const links = elementsIn(root, 'cxn')
    .map(({ attribs }) => attribs)
    .filter(({ type = 'parOf' }) => type === 'parOf')
    .sort((a, b) => Number(b.srcOrd) - Number(a.srcOrd));
  const under = groupBy(links, ({ srcId }) => srcId);
  const children = new Set(links.map(({ destId }) => destId));
  const ids = [...points.keys()];
  // The last is taken first: the roots, and then any points that link in a circle.
  const pending = [...ids.filter((id) => !children.has(id)), ...ids].reverse().map((id) => ({ id, depth: 0 }));
  const outline: { text: string; depth: number }[] = [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const point = points.get(next.id);
    if (!point) continue;
    points.delete(next.id);
    const text = runText(point);
    if (text) outline.push({ text, depth: next.depth });
    const depth = Math.min(next.depth + (text ? 1 : 0), MAX_DEPTH);
    // The arrows to a point and after it may have text too.
    for (const { destId, parTransId, sibTransId } of under.get(next.id) ?? [])
      pending.push({ id: sibTransId, depth }, { id: destId, depth }, { id: parTransId, depth });
  }
  return outline;
}

/** A diagram's data with its points in order, and their depths as marks. */
export function mendedDiagram(xml: string): string {
  const points = outlineOf(xml).map(
    ({ text, depth }, at) =>
      `<dgm:pt modelId="${at}"><dgm:t><a:p><a:r><a:t>${INDENT.repeat(depth)}${escapeText(text)}</a:t></a:r></a:p></dgm:t></dgm:pt>`,
  );
  const schemas = 'http://schemas.openxmlformats.org/drawingml/2006';
  return `<dgm:dataModel xmlns:dgm="${schemas}/diagram" xmlns:a="${schemas}/main"><dgm:ptLst>${points.join('')}</dgm:ptLst></dgm:dataModel>`;
}
