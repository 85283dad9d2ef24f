// Finds where the parts of a MIME message start (RFC 2046). It decodes nothing, and does not look into a forwarded message.

export interface Part {
  /** The offset of its first header. */
  start: number;
  /** Its `Content-Type` and `Content-Disposition`, with their parameters. */
  type: string;
  disposition: string;
  /** The kind of multipart that it lies in, such as `mixed`. */
  within?: string;
}

/** postal-mime refuses a message with more, and one with more bytes of headers. */
const MOST = { parts: 10_000, headerBytes: 2 ** 21, depth: 256 };
const HEADER_LINE = /^(?:[ \t]|From |[!-9;-~]*[ \t]*:)/;

export function parameterIn(header: string, name: string): string {
  const [, quoted, bare = ''] = new RegExp(`;\\s*${name}\\s*=\\s*(?:"([^"]*)|([^;]*))`, 'i').exec(header) ?? [];
  return (quoted ?? bare.split(/\s\(/, 1)[0]).trimEnd();
}

/** All but the multiparts themselves, in their order. */
export function partsIn(bytes: Buffer): Part[] {
  const parts: Part[] = [];
  /** The multiparts that have not ended, outermost first. */
  const open: { boundary: string; kind: string }[] = [];
  const endOf = (line: number): number => bytes.indexOf('\n', line) + 1 || bytes.length;
  const lineAt = (at: number): string => bytes.toString('latin1', at, Math.min(endOf(at), at + MOST.headerBytes));
  /** Of the multipart that a line delimits or ends. */
  const depthOf = (line: string): number => {
    const name = line.startsWith('--') ? line.slice(2).trimEnd() : '';
    const ended = name.endsWith('--') ? name.slice(0, -2) : '';
    return open.findIndex(({ boundary }) => boundary === name || boundary === ended);
  };

  /** Gives the offset at which its headers end. */
  const readPart = (start: number): number => {
    let end = start;
    while (end - start < MOST.headerBytes && HEADER_LINE.test(lineAt(end)) && depthOf(lineAt(end)) < 0)
      end = endOf(end);
    const head = bytes.toString('latin1', start, end).replace(/\r?\n(?=[ \t])/g, '');
    const header = (name: string): string | undefined =>
      new RegExp(`^${name}[ \\t]*:[ \\t]*(.*)`, 'im').exec(head)?.[1];
    const within = open.at(-1)?.kind;
    const type = header('content-type') ?? (within === 'digest' ? 'message/rfc822' : 'text/plain');
    const [kind, boundary] = [/^multipart\/([\w.+-]*)/i.exec(type)?.[1], parameterIn(type, 'boundary')];
    if (kind === undefined || boundary === '')
      parts.push({ start, type, disposition: header('content-disposition') ?? '', within });
    else open.push({ boundary, kind: kind.toLowerCase() });
    return end;
  };

  let at = readPart(0);
  while (open.length > 0 && open.length <= MOST.depth && parts.length <= MOST.parts) {
    const next = bytes.indexOf('\n--', at - 1) + 1;
    if (next === 0) break;
    const line = lineAt(next);
    const depth = depthOf(line);
    at = endOf(next);
    if (depth < 0) continue;
    const isEnd = line.slice(2).trimEnd() !== open[depth].boundary;
    open.length = isEnd ? depth : depth + 1;
    if (!isEnd) at = readPart(at);
  }
  return parts;
}
