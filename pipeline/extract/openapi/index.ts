import type { Converted } from '../../corpus/records/content.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { Markup } from './markup.ts';
import { outline } from './outline.ts';
import { parseDescription } from './parse.ts';
import { isNode, type Node, TooLarge, textAt } from './values.ts';

const MI = 1 << 20;
/**
 * An operation is best read with its schemas in it, but each use repeats them. So the first of these that fits is taken.
 * `reach` is the levels of fields down to which named schemas are written out. Deeper ones are named, and get a section
 * of their own. The text may have 2 Mi characters and `growth` times the file's, but no more than `most`.
 */
const ATTEMPTS = [
  { reach: 5, growth: 4, most: 8 * MI },
  { reach: 2, growth: 8, most: 16 * MI },
  { reach: 1, growth: 8, most: 32 * MI },
  { reach: 0, growth: 16, most: 48 * MI },
];

function converted(root: Node, length: number, attempt = 0): Converted {
  const { reach, growth, most } = ATTEMPTS[attempt];
  const markup = new Markup(Math.min(2 * MI + growth * length, most));
  try {
    const html = outline(root, markup, reach);
    return { html, description: textAt(root, 'info', 'summary'), flags: markup.isPartial ? ['partial'] : undefined };
  } catch (error) {
    if (!(error instanceof TooLarge) || attempt === ATTEMPTS.length - 1) throw error;
    return converted(root, length, attempt + 1);
  }
}

/** A description of an API, in Swagger 2.0 or OpenAPI 3, as a reference with a section for each operation. */
export async function openApiContent(text: string): Promise<Converted | Failure> {
  try {
    const root = await parseDescription(text);
    if (isNode(root) && (root.has('openapi') || root.has('swagger'))) return converted(root, text.length);
    return { reason: 'unreadable', detail: 'no OpenAPI file: it has neither the key "openapi" nor "swagger"' };
  } catch (error) {
    if (error instanceof TooLarge) return { reason: 'too-large', detail: error.message };
    throw error;
  }
}
