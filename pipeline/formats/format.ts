import type { Converted } from '../corpus/records/content.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Job } from '../corpus/run/converter.ts';
import type { ChainOptions } from '../extract/html/chain.ts';

/** How a body is known to be in a format. This is all that the crawl needs of one. */
export interface FormatTraits {
  /** A Document's `extractor`, unless `read` names another. */
  name: string;
  /** In lower case. The first is a Document's `content_type`. */
  mediaTypes: readonly string[];
  /** In lower case, each with its dot. */
  extensions: readonly string[];
  /**
   * The first bytes of every such body, read as Latin-1. They outrank the Content-Type, and a URL's extension then counts
   * for nothing. But a body of a specific type that no format lists is refused before its bytes are seen.
   */
  signature?: RegExp;
  /** For a signature that several formats share, such as a zip archive's: whether this whole body is in this one. */
  holds?(body: Buffer): boolean;
  /** First bytes that suggest the format. They count where the Content-Type is vague and the extension unknown. */
  opening?: RegExp;
  /**
   * The body is text, to be read with `decodeText`. `ingest` then refuses a file in an encoding that nothing names.
   * And as any bytes pass for text, a URL's extension counts only under a vague type, `text/plain` or plain XML.
   */
  isText?: boolean;
  /** For a format that is written in a general one, such as JSON, and that only its content tells from the rest. */
  dialect?: {
    /** The general media types. A download of one goes on until its first bytes have been seen. */
    types: RegExp;
    mayStart(start: Buffer): boolean;
    /** Whether this whole body is in the format. That outranks its type and its name. */
    holds(body: Buffer): boolean;
  };
}

export interface ReadContext {
  url: string;
  /** The header as it was sent, with its charset. */
  contentType: string | undefined;
  options: ChainOptions;
  /** Has the body read in a process of its own, as anything must be that runs native code. */
  convert(converter: Job['converter']): Promise<Converted | Failure>;
}

/** A kind of document. Every command loads the list of formats, so one imports what is heavy in `read`. */
export interface Format extends FormatTraits {
  /** The name of the plug-in that it comes from. */
  plugin?: string;
  /** If it throws, the page is dropped as `unreadable`, with the message. */
  read(bytes: Buffer, context: ReadContext): Converted | Failure | Promise<Converted | Failure>;
}
