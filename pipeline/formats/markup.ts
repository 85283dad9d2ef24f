// What the documentation in a repository is written in, beside Markdown.

import { decodeText } from '../corpus/records/raw-page.ts';
import type { Format } from './format.ts';

export const mdx: Format = {
  name: 'mdx',
  mediaTypes: ['text/mdx'],
  extensions: ['.mdx'],
  isText: true,
  async read(bytes, { contentType }) {
    const { mdxContent } = await import('../extract/markup/mdx.ts');
    return mdxContent(decodeText(bytes, contentType));
  },
};

export const rst: Format = {
  name: 'rst',
  mediaTypes: ['text/x-rst', 'text/prs.fallenstein.rst'],
  // Sphinx publishes a page's source under the second.
  extensions: ['.rst', '.rst.txt'],
  isText: true,
  async read(bytes, { url, contentType, options }) {
    const { rstContent } = await import('../extract/markup/rst/index.ts');
    return rstContent(decodeText(bytes, contentType), url, options.links);
  },
};

export const asciidoc: Format = {
  name: 'asciidoc',
  mediaTypes: ['text/asciidoc', 'text/x-asciidoc'],
  extensions: ['.adoc', '.asciidoc'],
  isText: true,
  async read(bytes, { url, contentType, options }) {
    const { asciidocContent } = await import('../extract/markup/asciidoc.ts');
    return asciidocContent(decodeText(bytes, contentType), url, options.links);
  },
};

export const notebook: Format = {
  name: 'notebook',
  mediaTypes: ['application/x-ipynb+json'],
  extensions: ['.ipynb'],
  isText: true,
  async read(bytes, { url, contentType }) {
    const { notebookContent } = await import('../extract/markup/notebook.ts');
    return notebookContent(decodeText(bytes, contentType), url);
  },
};
