import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Markup } from './fidelity.ts';
import { pageByPage, referencesIn, type Site, serveFolder } from './site.ts';

const DOCS = '/usr/share/doc';

/** A manual that a Debian package installs. */
export interface Manual extends Markup {
  generator: string;
  debianPackage: string;
  /** Under `/usr/share/doc`. */
  folder: string;
}

export function siteOf(manual: Manual): Site {
  return {
    generator: manual.generator,
    async open() {
      const folder = join(DOCS, manual.folder);
      if (!existsSync(folder)) throw new Error(`First run: apt-get install ${manual.debianPackage}`);
      const references = referencesIn(folder, await serveFolder(folder), manual);
      return { seeds: [...references.keys()], isSample: true, judge: pageByPage(references) };
    },
  };
}

const handbook = (locale: string): Manual => ({
  generator: `Publican, ${locale}`,
  debianPackage: 'debian-handbook',
  folder: `debian-handbook/html/${locale}`,
  content: 'body > div:not(#banner)',
});

export const MANUALS: Manual[] = [
  handbook('en-US'),
  handbook('ja-JP'),
  {
    generator: "SQLite's own",
    debianPackage: 'sqlite3-doc',
    folder: 'sqlite3',
    content: 'body',
    furniture: 'body > .nosearch:first-of-type, .fancy_toc, p:has(#mtimelink), .mobileonly',
  },
  {
    generator: "Apache's XSLT",
    debianPackage: 'apache2-doc',
    folder: 'apache2-doc/manual/en',
    content: '#page-content',
    furniture: '#quickview, .toplang, .permalink',
  },
  {
    generator: 'Javadoc',
    debianPackage: 'libcommons-lang3-java-doc',
    folder: 'libcommons-lang3-java/api',
    content: 'main',
    furniture: '.table-tabs',
    skip: /index|-tree|class-use|-use|src-html/,
  },
  {
    generator: 'Doxygen',
    debianPackage: 'libeigen3-doc',
    folder: 'libeigen3-dev/html',
    content: '#doc-content > .header, #doc-content > .contents',
    furniture: '.ttc, .summary, .permalink, .lineno, .toc',
    listings: '.fragment',
    skip: /_source|-members|^(unsupported\/)?(search|functions|namespacemembers|globals|dir_|classes|annotated|hierarchy|files)/,
  },
  {
    generator: 'Texinfo',
    debianPackage: 'r-doc-html',
    folder: 'r-doc-html/manual',
    content: 'body',
    furniture: 'div.header, .copiable-anchor',
  },
  {
    generator: 'rustdoc',
    debianPackage: 'rust-doc',
    folder: 'rust-doc/html/std',
    content: '#main-content',
    furniture: 'button, .srclink, .hideme, #toggle-all-docs, .test-arrow, .anchor, .tooltip, .notable-traits',
  },
  {
    generator: 'Sphinx',
    debianPackage: 'python3.11-doc',
    folder: 'python3.11/html',
    content: '[role=main]',
    furniture: '.headerlink',
  },
  {
    generator: 'DocBook XSL',
    debianPackage: 'postgresql-doc-15',
    folder: 'postgresql-doc-15/html',
    content: 'body > div:not(.navheader, .navfooter)',
  },
  {
    generator: 'AsciiDoc',
    debianPackage: 'git-doc',
    folder: 'git-doc',
    content: '#header, #content',
    furniture: '#toc',
  },
  // These two are held out: no rule was written or changed while reading their pages.
  {
    generator: 'mdBook',
    debianPackage: 'rust-doc',
    folder: 'rust-doc/html/reference',
    content: 'main',
    skip: /^print/,
  },
  {
    generator: 'GTK-Doc',
    debianPackage: 'libglib2.0-doc',
    folder: 'libglib2.0-doc/glib',
    content: 'body > div:not(.footer)',
  },
];
