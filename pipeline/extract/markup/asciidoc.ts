import { Extensions, load, NullLogger, Reader } from '@asciidoctor/core';
import { decodeHTML } from 'entities/decode';
import { findDate } from '../../corpus/parsing/calendar.ts';
import { normalizeText } from '../../corpus/parsing/text.ts';
import type { Content } from '../../corpus/records/content.ts';
import { INCLUDES, markupContent } from './html.ts';

const INCLUDE = /^include::[^\s[][^[\n]*\[.*\]$/gm;
/** A condition around text, and not only around settings. */
const CONDITIONAL_TEXT = /^ifdef::[^[\n]+\[\]\n(?!:|endif::)/m;
/** The target of an include that adds nothing. Asciidoctor asks for it only outside of comments and false conditions. */
const PROBE = 'corpusmill-probe';
const CLOCK = ['local', 'doc'].flatMap((prefix) => ['date', 'time', 'datetime', 'year'].map((unit) => prefix + unit));

/** A value that ends in `@` gives way to the file's own. */
const ATTRIBUTES = {
  showtitle: '',
  'toc!': '',
  'skip-front-matter': '',
  // A reference to another file leads to its source.
  relfilesuffix: '.adoc',
  // The same file must always give the same text.
  ...Object.fromEntries(CLOCK.map((name) => [name, `{${name}}@`])),
  // Git's manual defines these in its build.
  litdd: '&#45;&#45;@',
  apostrophe: '&#39;@',
};

/** Asciidoctor sets these signs in code too, where `main...topic` must stay as it was typed. */
const TYPED: Record<string, string> = {
  '&#8230;': '...',
  '&#8212;': '--',
  '&#8201;': ' ',
  '&#8217;': "'",
  '&#8594;': '-&gt;',
  '&#8658;': '=&gt;',
  '&#8592;': '&lt;-',
  '&#8656;': '&lt;=',
};

const logger = new NullLogger();
// The readers of nested blocks ignore the document's logger, and would print their warnings.
Object.defineProperty(Reader.prototype, 'logger', { get: () => logger });

function withCodeAsTyped(html: string): string {
  return html
    .replaceAll('&#8203;', '')
    .replace(/<(code|pre)\b(?:(?!<\1\b).)*?<\/\1>/gs, (own) => own.replace(/&#8\d+;/g, (sign) => TYPED[sign] ?? sign));
}

/** Git's manual has a macro for links to its pages, and a style for a command's synopsis. */
function withoutGitMacros(source: string): string {
  return source.replace(/\blinkgit:([\w{}.-]{1,100})\[(\d?)\]/g, '$1($2)').replace(/^\[synopsis\]$/gm, '[verse]');
}

export async function asciidocContent(typed: string, url: string, links?: string): Promise<Content> {
  const source = withoutGitMacros(normalizeText(typed));
  // After a backslash, an include is shown as it was typed. In secure mode, Asciidoctor opens no file and no address.
  const shown = source.replace(INCLUDE, `include::${PROBE}[]\n\\$&`);
  let includes = false;
  const registry = Extensions.create();
  registry.includeProcessor(function () {
    this.handles((target: string) => target === PROBE);
    this.process(() => {
      includes = true;
    });
  });
  const document = await load(shown, { safe: 'secure', attributes: ATTRIBUTES, logger, extension_registry: registry });
  const html = withCodeAsTyped(String(await document.convert()));
  const stated = (name: string): string | undefined => {
    const value = document.getAttribute(name);
    return typeof value === 'string' ? decodeHTML(value) : undefined;
  };
  // A file without a title is part of another, which decides what of it is shown.
  const isPartial = includes || (!document.hasHeader() && CONDITIONAL_TEXT.test(source));
  return {
    ...markupContent(html, url, links),
    extractor: 'asciidoc',
    author: stated('authors'),
    published: findDate(stated('revdate') ?? '', null),
    description: stated('description'),
    declaredLanguage: stated('lang'),
    ...(isPartial && INCLUDES),
  };
}
