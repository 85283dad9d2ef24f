import { stripVTControlCharacters } from 'node:util';
import MarkdownIt from 'markdown-it';
import type { Converted } from '../../corpus/records/content.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { fenced } from './fenced.ts';
import { markupContent } from './html.ts';

/** A notebook stores a text as one string or as a list of lines. */
type Text = string | string[] | undefined;
type Bundle = Record<string, Text>;

interface Output {
  output_type?: string;
  text?: Text;
  data?: Bundle;
  ename?: string;
  evalue?: string;
}

/** `input` and `level` are those of format 3, and so are `worksheets`. */
interface Cell {
  cell_type?: string;
  source?: Text;
  input?: Text;
  level?: number;
  outputs?: Output[];
}

interface Notebook {
  cells?: Cell[];
  worksheets?: { cells: Cell[] }[];
  metadata?: {
    title?: unknown;
    authors?: { name?: string }[];
    language_info?: { name?: string };
    kernelspec?: { language?: string };
  };
}

/** What Python prints for a picture or a widget: `<Figure size 640x480 with 1 Axes>`. */
const STAND_IN = /^<[^\n]*>$/;
/** A picture that is stored in the notebook. It leaves its description. */
const EMBEDDED = /!\[([^[\]\n]{0,500})\]\((?:attachment|data):[^()]*\)/g;

const CODE_SPAN = /(?<![`\\])(`{1,20})(?!`)(?:[^\n]|\n(?!\n)){1,2000}?(?<!`)\1(?!`)/;
const SPAN_OR_EMBEDDED = new RegExp(`${CODE_SPAN.source}|\\\\.|${EMBEDDED.source}`, 'g');

const blockParser = new MarkdownIt().disable('inline');

/** Code that shows how to embed a picture stays as it is. */
function withoutEmbedded(source: string): string {
  if (source.search(EMBEDDED) < 0) return source;
  const lines = source.split(/\r\n?|\n/);
  const inProse = (from: number, to?: number): string[] =>
    from === to
      ? []
      : [
          lines
            .slice(from, to)
            .join('\n')
            .replace(SPAN_OR_EMBEDDED, (all, _, description) => description ?? all),
        ];
  const parts: string[] = [];
  let end = 0;
  for (const { type, map } of blockParser.parse(source, {})) {
    if (!map || (type !== 'fence' && type !== 'code_block')) continue;
    parts.push(...inProse(end, map[0]), lines.slice(...map).join('\n'));
    end = map[1];
  }
  return [...parts, ...inProse(end)].join('\n');
}

const joined = (text: Text): string => [text ?? ''].flat().join('');

/** As a terminal shows it: without colours, and with only the last state of a progress bar. */
function printed(text: string): string {
  const lines = stripVTControlCharacters(text).split(/\r?\n/);
  return fenced(lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n'));
}

function outputMarkdown({ output_type: type, text, data = {}, ename, evalue }: Output, url: string): string {
  if (type === 'error' || type === 'pyerr') return printed(`${ename}: ${evalue}`);
  if (data['text/markdown']) return joined(data['text/markdown']);
  const plain = joined(text ?? data['text/plain']);
  if (type === 'stream') return printed(plain);
  const isStandIn = plain === '' || STAND_IN.test(plain);
  const html = joined(data['text/html']);
  if (html && (isStandIn || html.includes('<table'))) return markupContent(html, url).markdown;
  if (data['text/latex']) return joined(data['text/latex']);
  return isStandIn && Object.keys(data).length > 1 ? '' : printed(plain);
}

function cellMarkdown(cell: Cell, language: string, url: string): string[] {
  const source = joined(cell.source ?? cell.input);
  if (cell.cell_type === 'markdown') return [withoutEmbedded(source).trimEnd()];
  if (cell.cell_type === 'heading') return [`${'#'.repeat(Math.min(cell.level ?? 1, 6))} ${source}`];
  if (cell.cell_type !== 'code') return [fenced(source)];
  return [fenced(source, language), ...(cell.outputs ?? []).map((output) => outputMarkdown(output, url))];
}

export function notebookContent(json: string, url: string): Converted | Failure {
  const notebook: Notebook | null = JSON.parse(json);
  const cells = notebook?.cells ?? notebook?.worksheets?.flatMap((sheet) => sheet.cells);
  if (!Array.isArray(cells)) return { reason: 'unreadable', detail: 'no Jupyter notebook: it has no cells' };
  const { title, authors, language_info, kernelspec } = notebook?.metadata ?? {};
  const language = language_info?.name ?? kernelspec?.language ?? '';
  const blocks = cells.flatMap((cell) => cellMarkdown(cell, language, url));
  return {
    markdown: blocks.filter(Boolean).join('\n\n'),
    title: typeof title === 'string' ? title : undefined,
    author: Array.isArray(authors) ? authors.flatMap((author) => author?.name ?? []).join(', ') : undefined,
  };
}
