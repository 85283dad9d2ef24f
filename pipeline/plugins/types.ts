// Users compile against this file, perhaps without @types/node: nothing here may lead to a module of Node's.
import type { Document } from '../corpus/records/document.ts';

/** The default export of a file that `--plugin` names. */
export interface Plugin {
  /** A corpus remembers by this name that it needs the plug-in. */
  name: string;
  /** Only the file's own content is watched. Change this when something that it imports or reads has changed. */
  version?: string;
  formats?: readonly PluginFormat[];
  transforms?: readonly PluginTransform[];
  filters?: readonly PluginFilter[];
}

/** A kind of document. It takes every body that has one of its extensions or media types, so it needs one of them. */
export interface PluginFormat {
  /** The `extractor` of its documents. */
  name: string;
  extensions?: readonly string[];
  /** The first is the `content_type` of its documents. */
  mediaTypes?: readonly string[];
  read(
    bytes: Uint8Array,
    context: { url: string; contentType: string | undefined },
  ): PluginContent | Promise<PluginContent>;
}

/** One form of the text is enough. All of `html` is taken for content. */
export type PluginContent = {
  title?: string | null;
  author?: string | null;
  /** YYYY-MM-DD. */
  published?: string | null;
  description?: string | null;
} & ({ markdown: string } | { html: string } | { text: string });

/** Edits each document's text, after extraction and before masks and filters. */
export interface PluginTransform {
  name: string;
  /** Giving nothing leaves the document as it is. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a function without a return statement must fit
  apply(document: Readonly<Document>): PluginEdit | void | Promise<PluginEdit | void>;
}

/** If only one form is given, the other is made of it. */
export type PluginEdit = { text: string; markdown?: string } | { text?: string; markdown: string };

export type PluginFilter = PluginSingleFilter | PluginBatchFilter;

export interface PluginSingleFilter {
  name: string;
  /** Giving nothing keeps the document. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a function without a return statement must fit
  judge(document: Readonly<Document>): PluginJudgement | void | Promise<PluginJudgement | void>;
}

/** For a classifier. Its answer for a document must not depend on the others in the batch. */
export interface PluginBatchFilter {
  name: string;
  /** The most documents in one call: 32 unless it is given, and up to 1,024. */
  batchSize?: number;
  /** Gives one answer for each document, in their order. */
  judgeBatch(documents: Readonly<Document>[]): PluginAnswers | Promise<PluginAnswers>;
}

type PluginAnswers = readonly (PluginJudgement | null | undefined)[];

export interface PluginJudgement {
  /** Why the document is dropped, in words. */
  drop?: string | false | null;
  /** They go into the document's `scores`, each keyed `FILTER.NAME`. */
  scores?: Record<string, number>;
}
