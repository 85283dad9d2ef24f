// Generators that write a site's text into its HTML files.
import type { Site } from '../site.ts';
import { staticSite } from './build.ts';
import { manualIn, PAGES } from './content.ts';

const docusaurus = staticSite(
  'Docusaurus',
  () => ({
    name: 'docusaurus',
    packages: ['@docusaurus/core@3.10.2', '@docusaurus/preset-classic@3.10.2', 'react@19.3.1', 'react-dom@19.3.1'],
    files: {
      ...manualIn('docs', 'docusaurus.mdx'),
      'docusaurus.config.mjs': `export default {
          title: 'Manual', url: 'https://example.com', baseUrl: '/', trailingSlash: true, onBrokenLinks: 'ignore',
          markdown: { format: 'detect', hooks: { onBrokenMarkdownLinks: 'ignore', onBrokenMarkdownImages: 'ignore' } },
          presets: [['classic', { blog: false, docs: { routeBasePath: '/', editUrl: 'https://example.com/edit' } }]],
          themeConfig: { navbar: { title: 'Manual' }, footer: { copyright: 'Built with Docusaurus.' } },
        }`,
    },
    command: 'docusaurus build --no-minify --out-dir out',
  }),
  { content: '.theme-doc-markdown', furniture: '.hash-link, button' },
);

const vitePress = staticSite(
  'VitePress',
  () => ({
    name: 'vitepress',
    packages: ['vitepress@1.6.4'],
    files: {
      ...manualIn('docs', 'vitepress.md'),
      'docs/.vitepress/config.mjs': `export default {
          title: 'Manual', outDir: '../out', ignoreDeadLinks: true,
          themeConfig: {
            sidebar: ${JSON.stringify(PAGES.map((name) => ({ text: name, link: `/${name}` })))},
            editLink: { pattern: 'https://example.com/edit/:path' },
          },
        }`,
    },
    command: 'vitepress build docs',
  }),
  {
    content: 'main',
    furniture: '.header-anchor, button, span.lang, .line-numbers-wrapper',
    diff: ['.diff.remove', '.diff.add'],
  },
);

/** Starlight has a page's title in its front matter, and its address ends in a slash. */
const forStarlight = (page: string): string =>
  page
    .replace(/^# (.*)/, (_, title) => `---\ntitle: ${JSON.stringify(title)}\n---`)
    .replace(/\]\((?:\.\/)?(\w+)\.mdx?/g, '](/$1/');

const starlight = staticSite(
  'Starlight',
  () => ({
    name: 'starlight',
    packages: ['astro@5.18.2', '@astrojs/starlight@0.36.3'],
    files: {
      ...manualIn('src/content/docs', 'starlight.mdx', forStarlight),
      'astro.config.mjs': `import starlight from '@astrojs/starlight';
          export default {
            outDir: 'out',
            integrations: [starlight({ title: 'Manual', pagefind: false, editLink: { baseUrl: 'https://example.com/' } })],
          }`,
      'src/content.config.mjs': `import { docsLoader } from '@astrojs/starlight/loaders';
          import { docsSchema } from '@astrojs/starlight/schema';
          export const collections = { docs: (await import('astro:content')).defineCollection({ loader: docsLoader(), schema: docsSchema() }) };`,
    },
    command: 'ASTRO_TELEMETRY_DISABLED=1 astro build',
  }),
  {
    content: 'main h1, .sl-markdown-content',
    furniture: '.sr-only, .copy',
    diff: ['.ec-line.del', '.ec-line.ins'],
    skip: /^404/,
  },
);

const typeDoc = staticSite(
  'TypeDoc',
  () => ({
    name: 'typedoc',
    packages: ['typedoc@0.28.20', 'typescript@5.9.3', 'commander@12.0.0', 'p-queue@8.1.0'],
    files: { 'tsconfig.json': '{ "compilerOptions": { "module": "nodenext", "types": [] }, "include": ["src"] }' },
    command: `mkdir src
        cp node_modules/commander/typings/index.d.ts src/commander.d.ts
        cp -r node_modules/p-queue/dist src/p-queue
        typedoc src/commander.d.ts src/p-queue/index.d.ts --name Libraries --readme node_modules/p-queue/readme.md \\
          --skipErrorChecking --disableGit --sourceLinkTemplate 'https://example.com/{path}' --logLevel Error --out out`,
  }),
  { content: '.col-content', furniture: '.tsd-breadcrumb, button', badges: '.tsd-tag', skip: /^hierarchy|^modules/ },
);

const mkDocs = staticSite(
  'MkDocs Material',
  () => ({
    name: 'mkdocs',
    debianPackages: ['mkdocs', 'mkdocs-material', 'python3-pymdownx'],
    files: {
      ...manualIn('docs', 'mkdocs.md'),
      'mkdocs.yml': JSON.stringify({
        site_name: 'Manual',
        site_dir: 'out',
        theme: { name: 'material', font: false },
        markdown_extensions: [
          'admonition',
          'pymdownx.details',
          'pymdownx.highlight',
          'pymdownx.superfences',
          { 'pymdownx.tabbed': { alternate_style: true } },
          { toc: { permalink: true } },
        ],
      }),
    },
    command: 'mkdocs build --quiet',
  }),
  { content: 'article', furniture: '.headerlink, .linenos', skip: /^404/ },
);

// These two are held out: no rule was written or changed while reading their pages.
const honKit = staticSite(
  'HonKit',
  () => {
    const files = manualIn('docs', 'plain.md');
    const contents = files['docs/index.md'];
    return {
      name: 'honkit',
      packages: ['honkit@6.2.2'],
      files: { ...files, 'docs/README.md': contents, 'docs/SUMMARY.md': contents },
      command: 'rm docs/index.md; honkit build docs "$PWD/out" --log error',
    };
  },
  { content: '.markdown-section' },
);

const jsDoc = staticSite(
  'JSDoc',
  () => ({
    name: 'jsdoc',
    packages: ['jsdoc@4.0.5', 'protobufjs@7.2.6'],
    files: {},
    command:
      'cd node_modules/protobufjs; cp -r src README.md ../..; cd ../..; jsdoc src/*.js --readme README.md -d out',
  }),
  { content: '#main', skip: /\.js\.html$/ },
);

export const STATIC_SITES: Site[] = [docusaurus, vitePress, starlight, typeDoc, mkDocs, honKit, jsDoc];
