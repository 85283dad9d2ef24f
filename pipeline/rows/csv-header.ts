import { CsvError, parse } from 'csv-parse/sync';
import { opening } from './bytes.ts';

const DELIMITERS = [',', '\t', ';', '|'];
export const EXCEL_SEPARATOR = /^"?sep=(.)"?[,;\t]*$/i;
/** How far into a file its header is looked for. */
const HEADER_SEARCH = { bytes: 1 << 18, lines: 30 };
const LINE_ENDS = ['\r\n', '\n', '\r'];
export const LENIENT = { relax_column_count: true, relax_quotes: true, record_delimiter: LINE_ENDS };

export interface Header {
  line: number;
  delimiter: string;
  names: string[];
  /** It has spaces after its delimiters, so those in the rows are no part of the cells either. */
  isPadded: boolean;
}

function namesIn(line: string, delimiter: string): string[] {
  try {
    const cells: string[] = parse(line, { ...LENIENT, delimiter, ltrim: true })[0] ?? [];
    const names = cells.map((cell) => cell.trim());
    return names.slice(0, names.findLastIndex(Boolean) + 1);
  } catch (error) {
    if (error instanceof CsvError) return [];
    throw error;
  }
}

/** Whether a path starts at this column. */
export function isText(name: string, textPaths: string[]): boolean {
  return textPaths.some((path) => `${path.toLowerCase()}.`.startsWith(`${name.toLowerCase()}.`));
}

/**
 * The first line that names the text's column, if only a title is above it. Without one, it is the first line with
 * several cells, which tells the user what the file has.
 */
export async function findHeader(path: string, textPaths: string[], encoding?: string): Promise<Header | undefined> {
  const lines = (await opening(path, HEADER_SEARCH.bytes, encoding)).split(/\r\n|\r|\n/, HEADER_SEARCH.lines);
  const stated = EXCEL_SEPARATOR.exec(lines[0])?.[1];
  const usual = /\.tsv(\.\w+)?$/i.test(path) ? ['\t', ...DELIMITERS] : DELIMITERS;
  const headers = lines.flatMap((text, index) =>
    (stated && index === 0 ? [] : stated ? [stated] : usual)
      .map((delimiter) => ({
        line: index + 1,
        delimiter,
        names: namesIn(text, delimiter),
        isPadded: delimiter !== '\t' && text.includes(`${delimiter} `),
      }))
      .filter(({ names }) => names.length > 0)
      .sort((a, b) => b.names.length - a.names.length),
  );
  const width = ({ names }: Header): number => names.filter(Boolean).length;
  // A title is narrower than its table, or has an empty line after it.
  const isRowAbove = (header: Header) => (other: Header) =>
    other.line < header.line &&
    width(other) >= Math.max(2, width(header)) &&
    (other.delimiter === header.delimiter || width(header) === 1) &&
    /[^\s,;]/.test(lines[other.line]);
  const named = headers.find(({ names }) => names.some((name) => isText(name, textPaths)));
  if (named && !headers.some(isRowAbove(named))) return named;
  return headers.find(({ names }) => names.length > 1) ?? headers.at(0);
}
