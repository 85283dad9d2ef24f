// docsify renders Markdown in the browser. The reference is that Markdown, as markdown-it renders it.
import MarkdownIt from 'markdown-it';
import { referenceOf } from '../fidelity.ts';
import { pageByPage, type Site, serveFolder } from '../site.ts';
import { built } from './build.ts';
import { manualIn, PAGES } from './content.ts';

const SHELL = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Manual</title><link rel="stylesheet" href="vue.css"></head>
<body><div id="app"></div>
<script>window.$docsify = { name: 'Manual', homepage: 'index.md', loadSidebar: 'index.md', subMaxLevel: 2 }</script>
<script src="docsify.min.js"></script></body></html>`;

export const docsify: Site = {
  generator: 'docsify',
  async open() {
    const files = manualIn('out', 'plain.md', (page) => page.replaceAll('](./', ']('));
    const origin = await serveFolder(
      built({
        name: 'docsify',
        packages: ['docsify@4.13.1'],
        files: { ...files, 'out/index.html': SHELL },
        // The theme imports its fonts from the web.
        command: `cp node_modules/docsify/lib/docsify.min.js out
          sed 's/@import url([^)]*);//' node_modules/docsify/lib/themes/vue.css > out/vue.css`,
      }),
    );
    const markdown = new MarkdownIt({ html: true });
    const read = (name: string) => referenceOf(markdown.render(files[`out/${name}.md`]), { content: 'body' });
    const references = new Map(PAGES.map((name) => [`${origin}/#/${name}`, read(name)]));
    return { seeds: [`${origin}/`], judge: pageByPage(references) };
  },
};
