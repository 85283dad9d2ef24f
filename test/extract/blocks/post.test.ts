import { describe, expect, test } from 'vitest';
import { POSTS } from '../../../bench/support/wordpress-posts.ts';
import { htmlContent } from '../../../pipeline/extract/html/index.ts';
import { ENGLISH } from '../pages.ts';

const read = (html, path = '/notes/tides', options = {}) =>
  htmlContent(html, `https://site.example${path}`, { extractors: ['blocks'], minLength: 200, ...options });
const PUBLISHED = '<meta property="og:title" content="Tides"><meta property="og:type" content="article">';
const MENU = '<nav><a href="/">Home</a> <a href="/about">About</a></nav>';
const PROSE = `<p>${ENGLISH}</p><p>Later on: ${ENGLISH}</p>`;
const ABOUT =
  '<div><p>Posted</p><p>in</p><a href="/c/sea" rel="tag">Sea</a><p>by</p><p class="author-name">Ada Lind</p></div>';
const post = (content, { head = PUBLISHED, after = ABOUT, body = 'entry-content' } = {}) =>
  `<title>Tides</title>${head}<body class="single">${MENU}<main><h1>Tides</h1><div class="${body}">${content}</div>${after}</main>`;

describe('a post', () => {
  test.each([
    ['a caption', '<figure><img src="a.png"><figcaption>The bar at dusk</figcaption></figure>', 'The bar at dusk'],
    ['an older caption', '<div class="wp-caption"><img src="a.png"><p class="wp-caption-text">Low</p></div>', 'Low'],
    ['a listing', '<pre>Mon  4.1 m\nTue  3.9 m</pre>', 'Mon  4.1 m\nTue  3.9 m'],
    ['a date', '<p>We sail on 3 May 2025.</p>', 'We sail on 3 May 2025.'],
    ['a short list', '<h2>Next</h2><ol><li>Tar it</li><li>Wait</li></ol>', '2. Wait'],
  ])('may end with %s', async (_, end, wanted) => {
    const { text, author, flags } = await read(post(PROSE + end));
    expect(text.slice(-wanted.length)).toBe(wanted);
    expect({ author, flags }).toEqual({ author: 'Ada Lind', flags: [] });
  });

  test('keeps every caption of its galleries, tables and pictures', async () => {
    for (const { content } of POSTS.slice(0, 7)) {
      const { text } = await read(post(content));
      for (const [, caption] of content.matchAll(/<figcaption[^>]*>([^<]+)/g)) expect(text).toContain(caption);
    }
  });

  test('without a marked body keeps the caption and the listing that follow its text', async () => {
    const figure = '<figure><img src="a.png"><figcaption>The bar at dusk</figcaption></figure>';
    const { text } = await read(post(`${PROSE}${figure}<p>Next: ${ENGLISH}</p><pre>Mon  4</pre>`, { body: 'x' }));
    expect(text).toMatch(/The bar at dusk.*Mon {2}4$/s);
  });

  test('is without credits and what plug-ins add to it', async () => {
    const credit = '<figure><img src="a.png"><figcaption>Photo: Coast Agency</figcaption></figure>';
    const sharing = '<div class="sharedaddy"><h3>Share this:</h3><ul><li><a href="/mail">Email</a></li></ul></div>';
    expect((await read(post(PROSE + credit + sharing))).text).not.toMatch(/Agency|Share|Email/);
  });

  test('with a bare head is without the lines about it and its comments', async () => {
    const comments = `<ol class="comments"><li class="comment"><div class="comment-content"><p>I say: ${ENGLISH}</p></div></ol>`;
    const { text } = await read(post(PROSE, { head: '', after: ABOUT + comments }));
    expect(text).toBe(`Tides\n\n${ENGLISH}\n\nLater on: ${ENGLISH}`);
  });
});

describe('the flag listing', () => {
  const teaser = (n) =>
    `<article><h2><a href="/post-${n}">Tides of week ${n}</a></h2><p>Week ${n}. ${ENGLISH} ` +
    '<a class="more-link" href="/more">Continue reading</a></p></article>';
  const archive = (count, names = '') =>
    `<title>Sea</title><body class="${names}"><header><h1><a rel="home" href="/">Harbour Notes</a></h1></header>` +
    `<main><h1>Tag: sea</h1>${Array.from({ length: count }, (_, n) => teaser(n)).join('')}</main>`;

  test.each([
    ['an archive that says so', archive(1, 'archive tag'), '/?tag=sea'],
    ["a blog's front page", archive(2, 'home blog'), '/'],
    ["a tag's address", archive(2), '/tags/sea/'],
    ["a month's address", archive(2), '/2024/03/index.html'],
    ['a collection', `<script type="application/ld+json">{"@type": "CollectionPage"}</script>${archive(1)}`, '/sea'],
  ])('marks %s', async (_, html, path) => {
    expect((await read(html, path)).flags).toEqual(['listing']);
  });

  test('marks a page of teasers, also where a selector chose them', async () => {
    expect((await read(archive(8), '/sea', { select: [['main']] })).flags).toEqual(['listing']);
  });

  const sections = [1, 2, 3, 4].map((n) => `<h2><a href="/boat-${n}">Boat ${n}</a></h2>${PROSE}${PROSE}`).join('');
  test.each([
    ["an article at an archive's address", post(PROSE), '/archives/412'],
    ['an article whose headings are links', post(sections), '/boats'],
    ['a post with the class blog', post(PROSE).replace('"single"', '"blog"'), '/blog/tides'],
  ])('does not mark %s', async (_, html, path) => {
    expect((await read(html, path)).flags).toEqual([]);
  });

  test("an archive keeps its teasers, without the site's name and the links to read on", async () => {
    const { text } = await read(archive(3, 'archive'));
    expect(text).toContain(`Week 2. ${ENGLISH}`);
    expect(text).not.toMatch(/Continue reading|Harbour Notes/);
  });
});
