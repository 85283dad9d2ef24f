// Where the shapes of a pptx slide stand.

import { childrenOf, type Element, elementsIn, localName, parseXml, textIn } from '../../xml.ts';
import type { Package } from '../package.ts';
import type { Placed } from './order.ts';
import { rearranged } from './rearrange.ts';

const SHAPE = /^(?:sp|grpSp|graphicFrame|cxnSp|pic|AlternateContent)$/;
const FURNITURE = /^(?:hdr|ftr|dt|sldNum)$/;
/** In 60,000ths of a degree. */
const RIGHT_ANGLE = 5_400_000;

function placeOf(shape: Element): Placed | null {
  const [frame] = elementsIn(shape, 'xfrm');
  const [offset, extent] = ['off', 'ext'].map((name) => frame && elementsIn(frame, name)[0]?.attribs);
  if (!offset || !extent) return null;
  const [x, y, width, height] = [offset.x, offset.y, extent.cx, extent.cy].map(Number);
  // A shape turns about its centre.
  const shift = Math.round(Number(frame.attribs.rot ?? 0) / RIGHT_ANGLE) % 2 === 0 ? 0 : (width - height) / 2;
  return { x: [x + shift, x + width - shift], y: [y - shift, y + height + shift] };
}

/** Gives a function that puts a slide's XML in reading order. A placeholder stands where its layout or master has it. */
export function slideArranger(file: Package): (path: string, xml: string) => string {
  const known = new Map<string, Map<string, Placed>>();
  const placesIn = (path: string): Map<string, Placed> => {
    if (known.has(path)) return known.get(path) as Map<string, Placed>;
    const places = new Map<string, Placed>();
    known.set(path, places);
    const master = file.find(path, 'slideMaster');
    const inherited = master ? placesIn(master) : undefined;
    for (const shape of elementsIn(parseXml(file.text(path)), 'sp')) {
      const [holder] = elementsIn(shape, 'ph');
      const { idx = '0', type = 'body' } = holder?.attribs ?? {};
      const place = holder && (placeOf(shape) ?? inherited?.get(type) ?? inherited?.get('body'));
      if (place) places.set(idx, place).set(type, places.get(type) ?? place);
    }
    return places;
  };
  return (path, xml) =>
    rearranged(xml, {
      slide: 'spTree',
      group: 'grpSp',
      boxOf(shape) {
        const name = localName(shape.name);
        if (!SHAPE.test(name)) return null;
        const [holder] = childrenOf(shape)
          .slice(0, 1)
          .flatMap((first) => elementsIn(first, 'ph'));
        const { idx = '0', type = 'body' } = holder?.attribs ?? {};
        const inherited = (): Placed | undefined => {
          const places = placesIn(file.find(path, 'slideLayout'));
          return places.get(idx) ?? places.get(type);
        };
        // The text of a chart or a diagram is in another part.
        const text = elementsIn(shape, 't').map(textIn).join('') || (name === 'graphicFrame' ? name : '');
        return {
          text: FURNITURE.test(type) ? '' : text,
          isTitle: type === 'title' || type === 'ctrTitle',
          place: placeOf(shape) ?? (holder && inherited()) ?? null,
        };
      },
    });
}
