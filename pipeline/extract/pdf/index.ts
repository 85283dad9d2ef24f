import type { Failure } from '../../corpus/records/reasons.ts';
import type { Content } from '../content.ts';
import { plainToMarkdown } from '../plain.ts';
import { withoutFurniture } from './furniture.ts';
import { inReadingOrder } from './order.ts';
import { type Paragraph, paragraphsOf } from './paragraphs.ts';
import { type Line, type PdfFile, readPdf } from './read.ts';
import { tdmReservations } from './xmp.ts';

/** What programs write when the author gave nothing. */
const PLACEHOLDER =
  /^(untitled|unknown|unbenannt|anonymous|admin(istrator)?|user|owner|(document|slide) ?\d*|powerpoint presentation)$|^microsoft \w+ - |\.(docx?|pdf|dvi|tex|indd|odt|rtf|pptx?|xlsx?|qxd)$/i;
const HEADING_SIZE = 1.15;
const MAX_HEADING_LENGTH = 200;

const unreadable = (detail: string): Failure => ({ reason: 'unreadable', detail });

function stated(value: unknown): string | null {
  const text = typeof value === 'string' ? value.trim() : '';
  return text && !PLACEHOLDER.test(text) ? text : null;
}

function commonestSize(lines: readonly Line[]): number {
  const characters = new Map<number, number>();
  for (const { size, text } of lines) {
    const rounded = Math.round(size * 2) / 2;
    characters.set(rounded, (characters.get(rounded) ?? 0) + text.length);
  }
  return [...characters].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
}

export async function pdfContent(body: Buffer): Promise<Content | Failure> {
  let file: PdfFile;
  try {
    file = await readPdf(body);
  } catch (error) {
    const { name, message } = error as Error;
    return unreadable(name === 'PasswordException' ? 'encrypted PDF: it needs a password' : `broken PDF: ${message}`);
  }
  const lines = file.pages.flat();
  if (lines.length === 0) return unreadable('scanned or empty PDF: it has no text layer, and needs OCR');
  const bodySize = commonestSize(lines);
  const pages = withoutFurniture(file.pages, bodySize).map(inReadingOrder);
  const paragraphs = paragraphsOf(pages);

  const isHeading = ({ size, text }: Paragraph) =>
    size >= HEADING_SIZE * bodySize && text.length <= MAX_HEADING_LENGTH && /\p{L}{2}/u.test(text);
  const largest = paragraphsOf(pages.slice(0, 1))
    .filter(isHeading)
    .sort((a, b) => b.size - a.size)[0];
  const toMarkdown = (paragraph: Paragraph) =>
    isHeading(paragraph)
      ? `## ${plainToMarkdown(paragraph.text.replace(/\s+/g, ' '))}`
      : plainToMarkdown(paragraph.text);
  return {
    text: paragraphs.map(({ text }) => text).join('\n\n'),
    markdown: paragraphs.map(toMarkdown).join('\n\n'),
    title: stated(file.info.Title) ?? largest?.text ?? null,
    author: stated(file.info.Author),
    description: stated(file.info.Subject),
    declaredLanguage: stated(file.info.Language),
    metas: tdmReservations(file.xmp).map((content) => ({ name: 'tdm-reservation', content })),
  };
}
