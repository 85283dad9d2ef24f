// What postal-mime does not tell of a part: its charset, and whether a text has a name. The methods that are overridden
// here are not in its public types, which is why package.json pins its version.

import { isUtf8 } from 'node:buffer';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import PostalMime, { type Email, type PostalMimeOptions } from 'postal-mime';

interface Header {
  parsed: { value: string; params: Record<string, string | undefined> };
}

interface Part {
  contentType: Header & { multipart: string | false };
  contentDisposition: Header;
  parentNode?: Part;
  childNodes: Part[];
}

declare class Internals {
  constructor(options: PostalMimeOptions);
  root: Part;
  textMap: Map<Part, unknown>;
  parse(bytes: Buffer): Promise<Email>;
  isInlineTextNode(part: Part): boolean;
  collectAttachment(part: Part, content: ArrayBuffer, ...rest: unknown[]): void;
}

/** A byte order mark, or the start of a file that is no text, whatever its sender says. */
const KNOWN_START = /^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff|%PDF|PK[^ -~]|\{\\rtf)/;

/** A text in the charset that its part declares, as UTF-8. Other files, and texts that belie it, stay as they are. */
function asUtf8(content: ArrayBuffer, { parsed: { value: type, params } }: Header): ArrayBuffer {
  const { charset = 'utf-8' } = params;
  if (/^(?:utf-?8|(?:us-)?ascii)$/i.test(charset) || !/^text\/|[/+](?:json|xml|csv|octet-stream)$/.test(type))
    return content;
  const bytes = Buffer.from(content);
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    const isWide = decoder.encoding.startsWith('utf-16');
    const needsIt = isWide
      ? bytes.includes(0) || !isUtf8(bytes)
      : !bytes.includes(0) && (!isUtf8(bytes) || (decoder.encoding === 'iso-2022-jp' && bytes.includes(0x1b)));
    if (!needsIt || KNOWN_START.test(bytes.toString('latin1', 0, 5))) return content;
    // The mark outranks a `<meta charset>` in the file, which is no longer true.
    return new TextEncoder().encode(`\ufeff${decoder.decode(bytes)}`).buffer as ArrayBuffer;
  } catch {
    return content;
  }
}

const isNamed = ({ contentDisposition, contentType }: Part): boolean =>
  Boolean(contentDisposition.parsed.params.filename || contentType.parsed.params.name);

export class MimeParser extends (PostalMime as unknown as typeof Internals) {
  #hasBody: boolean | undefined;

  #holdsUnnamedText(part: Part): boolean {
    return (
      (super.isInlineTextNode(part) && !isNamed(part)) || part.childNodes.some((own) => this.#holdsUnnamedText(own))
    );
  }

  /** A text with a name is an attachment, even if it is to be shown inline. But some programs give the body a name. */
  override isInlineTextNode(part: Part): boolean {
    if (!super.isInlineTextNode(part)) return false;
    if (!isNamed(part) || part.parentNode?.contentType.multipart !== 'mixed') return true;
    this.#hasBody ??= this.#holdsUnnamedText(this.root);
    return !this.#hasBody && this.textMap.size === 0;
  }

  override collectAttachment(part: Part, content: ArrayBuffer, ...rest: unknown[]): void {
    super.collectAttachment(part, asUtf8(content, part.contentType), ...rest);
  }
}
