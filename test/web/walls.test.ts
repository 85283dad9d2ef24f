import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { detectWall } from '../../pipeline/corpus/parsing/walls/index.ts';
import { workspace } from '../support/corpus.ts';
import { check, soup } from '../support/property.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const bare = (title, body) => `<!doctype html><html><head><title>${title}</title></head><body>${body}</body></html>`;

const MENU = ['Ferries', 'Moorings', 'Weather', 'Fees', 'About us'].map((name) => `<a href="/${name}">${name}</a>`);

/** A page in its site's template, under the title of an article. */
const inSite = (main, { title = 'Tide tables for March | Harbour Office', header = '', after = '' } = {}) =>
  bare(
    title,
    `<header><a href="/"><img src="/logo.png"></a><nav>${MENU.join('')}</nav>${header}</header><main>${main}</main>
<footer><p>${prose('footer', 150)}</p><p>© Harbour Office</p></footer>${after}`,
  );

const HEADING = '<h1>Tide tables for March</h1>';
const SHORT = `${HEADING}<p>High water is at six on the first, and an hour later each day.</p>`;
const CREDENTIALS = `<form method="post"><label>User name <input name="user"></label>
<label>Password <input type="password" name="secret"></label><button>Log in</button></form>`;
const CAPTCHA = '<div class="g-recaptcha" data-sitekey="key"></div>';
const BANNER = `<div class="cookie-banner"><p>We use cookies to count visits and to show advertising.</p>
<button>Accept all</button><button>Reject</button></div>`;

const PUZZLE = bare(
  'Making sure you&#39;re not a bot!',
  `<script id="anubis_challenge" type="application/json">{}</script><h1>Making sure you're not a bot!</h1>
<p>Working…</p><details><summary>What is this?</summary><p>${prose('why', 90)}</p></details><a href="/bait">More</a>`,
);
const COOKIE_WALL = bare(
  'Tide tables for March | Harbour Office',
  `<div><h2>Your choice</h2><p>We and our partners use cookies to store and read data on your device.</p>
<p>Please accept them to continue reading.</p><button>Accept all</button> <a href="/privacy">Settings</a></div>`,
);
const LOGIN_WALL = inSite(
  `<p><a href="/">Home</a> › <a href="/open">Tides</a> › Tide tables for March</p>${HEADING}
<p>Please log in to view this page.</p>${CREDENTIALS}<a href="/reset">Forgot your password?</a>`,
);

const WALLS = {
  challenge: {
    'a puzzle that explains itself': PUZZLE,
    'a holding page': bare('Just a moment...', '<noscript>Enable JavaScript and cookies to continue</noscript>'),
    'a script and no text': bare('example.org', '<script>window._cf_chl_opt = {};</script>'),
    "a captcha under the page's own title": inSite(`<p>Please verify that you are a human.</p>${CAPTCHA}`),
    'one sentence': bare('Tides', '<p>Checking your browser before you reach the site.</p>'),
    'in German': bare('Einen Moment bitte', '<p>Bitte bestätigen Sie, dass Sie ein Mensch sind.</p>'),
    'in Chinese': bare('安全验证', '<p>请完成安全验证</p>'),
  },
  login: {
    "a breadcrumb under the page's own title": LOGIN_WALL,
    'a marked breadcrumb and a form alone': inSite(
      `<ol class="breadcrumb"><li><a href="/">Home</a><li>Tide tables for March</ol>${HEADING}${CREDENTIALS}`,
    ),
    'a breadcrumb and a demand, with no form': inSite(
      `<nav>Home / Tides / Tide tables for March</nav>${HEADING}<p>You must be logged in to read this article.</p>`,
    ),
    'a demand in a template with text of its own': LOGIN_WALL.replace('<main>', `<p>${prose('news', 40)}</p><main>`),
    'a login page that advertises its site': inSite(`<p>${prose('offer', 60)}</p>${CREDENTIALS}`, { title: 'Sign in' }),
    'a form with a captcha and a cookie banner': inSite(CREDENTIALS + CAPTCHA, { after: BANNER }),
    'single sign-on that asks for the name first': bare('Sign in', '<input type="email"><button>Next</button>'),
    'a hand-over to an identity provider': bare('', '<form><input type="hidden" name="SAMLRequest" value="x"></form>'),
    'in French': inSite('<p>Connectez-vous pour lire cet article.</p>'),
  },
  consent: {
    "a demand under the page's own title": COOKIE_WALL,
    "a notice, and nothing else but the page's own title and heading": inSite(HEADING, { after: BANNER }),
    'a demand with a link and no button': inSite(
      `${HEADING}<p>You must accept cookies to continue.</p><p><a href="/consent">I agree</a></p>`,
    ),
    'a page that calls itself one': bare(
      'Before you continue',
      `<p>We use cookies and data to deliver our services.</p><form><input type="submit" value="Accept all"></form>`,
    ),
    'in German': bare(
      'Gezeiten im März',
      '<div><p>Wir nutzen Cookies. Stimmen Sie zu, um weiterzulesen.</p><button>Alle akzeptieren</button></div>',
    ),
  },
};

const NEAR_MISSES = {
  'an article about captchas': inSite(`<h1>Are you a robot?</h1><p>${prose('captchas', 300)}</p>${CAPTCHA}`, {
    title: 'Are you a robot?',
  }),
  'a short article about captchas': inSite(
    `<h1>Why captchas fail</h1><p>Sites ask you to verify that you are a human.</p><p>${prose('short', 40)}</p>`,
  ),
  'a note that quotes a challenge': inSite('<p>The proxy shows “Checking your browser” for five seconds.</p>'),
  'a listing of a challenge': bare('Bot check', '<pre>Verify that you are a human</pre>'),
  'a contact form with a captcha': inSite(`<p>Confirm you are not a robot.</p><textarea></textarea>${CAPTCHA}`),
  'a short page with a captcha in a dialog': inSite(
    `${SHORT}<div class="modal"><p>Please verify that you are a human.</p>${CAPTCHA}</div>`,
  ),
  'a poem named like a holding page': bare('Just a moment', '<h1>Just a moment</h1><p>The tide stands still.</p>'),
  'a short page with a login box in its header': inSite(SHORT, { header: CREDENTIALS }),
  'a short page with a login box beside it': inSite(`${SHORT}<aside>${CREDENTIALS}</aside>`),
  'a short page with a login box under it': inSite(SHORT + CREDENTIALS),
  'a picture with a login dialog': inSite(`${HEADING}<img src="/a.png"><div class="modal">${CREDENTIALS}</div>`),
  'a short page whose comments need a login': inSite(`${SHORT}<p>Please log in to leave a comment.</p>`),
  'the start of an article for members': inSite(`<p>${prose('start', 60)}</p><p>Log in to continue reading.</p>`),
  'a manual on logging in': inSite(`<h1>Login</h1><p>${prose('manual', 40)}</p>`, { title: 'Login | Manual' }),
  'a short page with a cookie banner': inSite(SHORT, { after: BANNER }),
  'a short page with an unmarked cookie banner': bare('Tides', SHORT + BANNER.replace(' class="cookie-banner"', '')),
  'a gallery with a cookie banner': inSite(`${HEADING}<img src="/a.png"><img src="/b.png">`, { after: BANNER }),
  'a list of links with a cookie banner': inSite(HEADING + MENU.join('<br>'), { after: BANNER }),
  'an app shell with a cookie banner': bare('Tides', `<div id="root"></div>${BANNER}`),
  'a cookie policy': inSite('<p>We use cookies to count visits.</p><button>Accept</button>', {
    title: 'Cookie policy',
  }),
  'an empty page': '',
};

describe.each(Object.entries(WALLS))('%s', (kind, pages) => {
  test.each(Object.entries(pages))('%s', (_, html) => expect(detectWall(html)?.kind).toBe(kind));
});

test.each(Object.entries(NEAR_MISSES))('%s is no wall', (_, html) => expect(detectWall(html)).toBeNull());

const THREE = { 'a.html': PUZZLE, 'b.html': COOKIE_WALL, 'c.html': LOGIN_WALL };
const THEIR_DROPS = ['a bot challenge', 'a consent wall', 'a login form'].map((words) => ({
  reason: 'blocked-page',
  detail: expect.stringContaining(words),
}));
const walled = (space) => space.drops().filter(({ url }) => url.endsWith('.html'));

test("a served wall is a failure, and a challenge's links are not followed", async () => {
  const routes = Object.fromEntries(Object.entries(THREE).map(([name, html]) => [`/${name}`, html]));
  const site = await serveSite({ ...routes, '/': page('home', Object.keys(routes)), '/open': page('open') });
  const space = workspace();
  await space.crawl(site.url());
  expect(walled(space)).toMatchObject(THEIR_DROPS);
  expect(space.documents().map(({ url }) => url)).toEqual([site.url(), site.url('/open')]);
  expect(site.pages()).not.toContain('/bait');
});

test('an ingested wall is dropped, however short a text may be', async () => {
  const space = workspace();
  const files = Object.entries(THREE).map(([name, html]) => space.write(name, html));
  await space.ingest(files, { minLength: 0 });
  expect(walled(space)).toMatchObject(THEIR_DROPS);
  expect(space.documents()).toEqual([]);
});

// biome-ignore format: a list of fragments
const PIECES = [
  '<', '>', '</', '"', ' ', '&#', '<!--', '<p>', '</p>', '<div class="cookie">', '</div>', '<main>', '<nav>', '</nav>',
  '<title>', '</title>', '<h1>', '<a href=x>', '</a>', '<script ', '</script>', '<svg/>', '<img>', '<button>',
  '</button>', '<input type=password>', 'Accept', 'cookies', 'Log in', ' to continue', 'Are you a robot', ' › ', '请',
];

test('any markup is a wall or none, and enough prose before it makes it none', () =>
  check(
    fc.property(soup(PIECES), (html) => {
      expect([undefined, 'challenge', 'login', 'consent']).toContain(detectWall(html)?.kind);
      expect(detectWall(`<p>${prose('before', 200)}</p>${html}`)).toBeNull();
    }),
    1000,
  ));

test('a page of one huge run of text is no wall', () => expect(detectWall(`<p>${'a'.repeat(2 ** 24)}</p>`)).toBeNull());

test('the time is linear in the size of the page', () =>
  check(
    fc.property(soup(PIECES, 4), soup(PIECES, 4), (start, unit) => {
      const html = start + unit.repeat(300_000 / (unit.length || 1));
      const before = process.cpuUsage();
      detectWall(html);
      // A linear pass takes some milliseconds at this size, and a quadratic one many seconds.
      expect(process.cpuUsage(before).user / 1000).toBeLessThan(1000);
    }),
    100,
  ));
