import { expect, test } from 'vitest';
import { fetchPage } from '../../pipeline/index.ts';
import { workspace } from '../support/corpus.ts';
import { byRequest, serveSite } from '../support/site.ts';
import { prose } from '../support/text.ts';
import { app, article, data, failure, RENDER, saidBy, script, typed } from './apps.ts';

const paragraphs = (markdown) => markdown.split('\n\n').map((line) => line.replace(/^#+ |\*\*/g, ''));
const row = (number) => `Entry ${number} is one of the many that this long list has to show.`;
const LIST = `let next = 0; const more = async () => {
  const { rows, isLast } = await (await fetch('/rows?from=' + next++, window.init)).json();
  list.insertAdjacentHTML('beforeend', rows.map((text) => '<p>' + text + '</p>').join(''));
  if (isLast) button.remove();
}; button.onclick = more;`;
const BUTTON = '<div id="list"></div><button id="button">Load more</button>';
const rowsUpTo = (last) =>
  byRequest(({ url }) => {
    const from = Number(url.split('=')[1]);
    return data({ rows: [0, 1, 2].map((at) => row(3 * from + at)), isLast: from === last });
  });

test('"load more" is pressed to the end, and what comes into view is loaded', async () => {
  const site = await serveSite({
    '/more': article(BUTTON, `${LIST} more();`),
    '/lazy': article(
      '<div style="height: 9000px"></div><div id="late"></div>',
      `new IntersectionObserver(([seen]) => { if (seen.isIntersecting) late.innerHTML = '<p>${row(1)}</p>'; }).observe(late);`,
    ),
    '*': rowsUpTo(3),
  });
  expect(paragraphs(await saidBy(site.url('/more')))).toEqual(Array.from({ length: 12 }, (_, at) => row(at)));
  expect(await saidBy(site.url('/lazy'))).toBe(row(1));
});

test('a list that takes its rows out again as it scrolls keeps them all, once and in order', async () => {
  const code = `const draw = () => {
    const first = Math.floor(box.scrollTop / 50);
    rows.style.paddingTop = first * 50 + 'px';
    for (const own of [...rows.children]) if (own.dataset.at < first) own.remove();
    for (let at = Number(rows.lastChild?.dataset.at ?? first - 1) + 1; at < Math.min(60, first + 10); at++)
      rows.insertAdjacentHTML('beforeend', '<p style="height: 50px; margin: 0" data-at="' + at + '">${row("' + at + '")}</p>');
  }; box.onscroll = draw; draw();`;
  const markup =
    '<div id="box" style="height: 400px; overflow: auto"><div id="rows" style="height: 3000px; box-sizing: border-box"></div></div>';
  const site = await serveSite({ '/': article(markup, code) });
  expect(paragraphs(await saidBy(site.url()))).toEqual(Array.from({ length: 60 }, (_, at) => row(at)));
});

test('each tab and accordion gives its text once, under its label, though it closes the others', async () => {
  const markup = `<div><div role="tablist">${['Linux', 'macOS', 'Windows']
    .map((name, at) => `<button role="tab" aria-selected="${at === 0}" onclick="show(this, ${at})">${name}</button>`)
    .join('')}</div><div role="tabpanel" id="panel"><p>${row(0)}</p></div></div>
    ${['How long does it take?', 'What does it cost?'].map((label, at) => `<h3><button aria-expanded="false" onclick="unfold(this, ${at + 3})">${label}</button></h3>`).join('')}
    <details ontoggle="fetch('/late').then((answer) => answer.json()).then((text) => this.append(text))"><summary>Who pays?</summary></details>`;
  const code = `const rowOf = (at) => '<p>${row("' + at + '")}</p>';
    function show(tab, at) {
      for (const own of tab.parentNode.children) own.ariaSelected = String(own === tab);
      panel.innerHTML = rowOf(at);
    }
    function unfold(button, at) {
      document.querySelector('h3 + p')?.remove();
      button.parentNode.insertAdjacentHTML('afterend', rowOf(at));
    }`;
  const site = await serveSite({ '/': article(markup, code), '/late': data(row(5)) });
  const labels = ['Linux', 'macOS', 'Windows', 'How long does it take?', 'What does it cost?', 'Who pays?'];
  expect(paragraphs(await saidBy(site.url()))).toEqual(labels.flatMap((label, at) => [label, row(at)]));
});

test('a question that unfolds its answer is a sign for auto, and the label of a mere toggle is no text', async () => {
  const unfold = (text) => `this.parentNode.insertAdjacentHTML('afterend', '<p>${text}</p>')`;
  const site = await serveSite({
    '/': `<main><p>${prose('app')}</p>
      <div><a aria-expanded="false" onclick="${unfold(row(1))}; this.textContent = 'Collapse'">Expand</a></div>
      <h3><button aria-expanded="false" onclick="${unfold(row(0))}">Who pays?</button></h3></main>`,
  });
  expect(paragraphs(await saidBy(site.url(), { ...RENDER, render: ['auto'] }))).toEqual([row(1), 'Who pays?', row(0)]);
});

test('an accordion is opened whatever its topic, and keeps only its own text though earlier answers change', async () => {
  const topics = ['Reset your password', 'Cancel a subscription'];
  const code = `let count = 0; function unfold(button, at) {
    for (const stamp of document.querySelectorAll('time')) stamp.textContent = 'tick ' + ++count;
    button.parentNode.insertAdjacentHTML('afterend', '<p>${row("' + at + '")} <time>tick 0</time></p>');
  }`;
  const markup = topics.map(
    (topic, at) => `<h3><button aria-expanded="false" onclick="unfold(this, ${at})">${topic}</button></h3>`,
  );
  const site = await serveSite({ '/': article(markup.join(''), code) });
  expect(paragraphs(await saidBy(site.url()))).toEqual(topics.flatMap((topic, at) => [topic, `${row(at)} tick 0`]));
});

test("a tab's chunks are headed by its label, and it keeps what changes beside its panel", async () => {
  const markup = `<h2>Plans</h2><p>It costs <b id="price">0</b> euros.</p><div><div role="tablist">
    <button role="tab" aria-selected="true" onclick="show(this, 0)">Free</button><button role="tab" onclick="show(this, 1)">Team</button>
    </div><div role="tabpanel" id="panel"><p>${prose('free')}</p></div></div>`;
  const code = `function show(tab, at) {
    for (const own of tab.parentNode.children) own.ariaSelected = String(own === tab);
    panel.innerHTML = '<p>' + ${JSON.stringify([prose('free'), prose('team')])}[at] + '</p>';
    price.textContent = 9 * at;
  }`;
  const site = await serveSite({ '/': article(markup, code) });
  const { chunks, markdown } = await fetchPage(site.url(), { ...RENDER, chunk: 64 });
  expect(markdown).toContain('### Team\n\nIt costs **9** euros.');
  expect(chunks.at(-1).headings).toEqual(['Plans', 'Team']);
});

test("a sidebar's closed group gives its links; a pager and an error in place of data are flagged", async () => {
  const group = `<nav><button aria-expanded="false" onclick="this.insertAdjacentHTML('afterend', '<a href=/paged>Paged</a><a href=/broken>Broken</a>')">Advanced</button></nav>`;
  const site = await serveSite({
    '/': group + article(''),
    '/paged': article('<nav><button aria-label="Go to next page">›</button></nav>', '', 'paged'),
    '/broken': `<main id="root"></main><script>fetch('/absent').then(() => root.append('Something went wrong.'))</script>`,
  });
  const space = workspace();
  await space.crawl(site.url(), { ...RENDER, minLength: 0 });
  const found = space
    .documents()
    .map(({ url, quality_flags }) => [url.slice(site.origin.length), quality_flags.includes('partial')]);
  expect(Object.fromEntries(found)).toEqual({ '/': false, '/paged': true, '/broken': true });
});

test('no press sends a form, acts, leaves the page or passes the guard', async () => {
  const outside = await serveSite({ '*': data(1) }, { host: '127.0.0.3' });
  const markup = `<form action="/sent" id="form"><button aria-expanded="false">Details</button></form>
    <button aria-expanded="false" onclick="fetch('/pressed')">Delete</button>
    <button onclick="fetch('/pressed')">Frobnicate</button>
    <button aria-expanded="false" onclick="form.submit()">Terms</button>
    <button aria-expanded="false" onclick="form.requestSubmit()">Conditions</button>
    <button aria-expanded="false" onclick="location = '/left'">History</button>
    <button aria-expanded="false" onclick="fetch('/items/3/delete')">Item three</button>
    <button aria-expanded="false" onclick="fetch('/allowed'); fetch('${outside.url()}'); window.open('${outside.url()}'); document.open()">Map</button>`;
  const site = await serveSite({ '/': article(markup), '*': data(1) }, { host: '127.0.0.2' });
  const page = await fetchPage(site.url(), { ...RENDER, allowNet: ['127.0.0.2/32'] });
  expect([page.url, site.pages(), outside.connections]).toEqual([site.url(), ['/', '/allowed'], 0]);
});

test('with a login a press sends nothing but GET, and the page is then partial', async () => {
  const site = await serveSite({ '/': article(BUTTON, `window.init = { method: 'POST' }; ${LIST}`), '*': rowsUpTo(0) });
  const space = workspace();
  await space.crawl(site.url(), { ...RENDER, header: ['Cookie: user=ann'] });
  expect([site.pages(), space.documents()[0].quality_flags]).toEqual([['/'], expect.arrayContaining(['partial'])]);
  expect(await saidBy(site.url())).toContain(row(2));
});

test('with a login, a page that loads may ask by POST, but not save or change', async () => {
  const bodies = {
    '/asks': '{"query":"query { mutationRate }"}',
    '/lists': 'action=list&page=2',
    '/mutates': '{"query":"\\n mutation { seen }"}',
    '/saves': 'action=options&change=skin&token=abc',
    '/locks': 'call=lock&sectok=abc',
    '/rpc': '{"method":"pages.markRead"}',
    '/api/seen': '{"page":7}',
    '/api/getPage': '{"page":7}',
  };
  const code = `for (const [path, body] of Object.entries(${JSON.stringify(bodies)}))
    await fetch(path, { method: 'POST', body }).catch(() => {});`;
  const site = await serveSite({ '/': app(code), '*': data(1) });
  await saidBy(site.url(), { ...RENDER, header: ['Cookie: user=ann'] });
  expect(site.pages()).toEqual(['/', '/asks', '/lists', '/api/getPage']);
  await saidBy(site.url(), { ...RENDER, header: ['Cookie: user=ann'], alwaysFollow: ['*/api/seen'] });
  expect(site.pages()).toContain('/api/seen');
});

test('an error for missing data is flagged beside other text too, and a file that a page can do without is not', async () => {
  const asking = (shown) =>
    `if (!(await fetch('/missing.json')).ok) document.querySelector('#fees').textContent = '${shown}';`;
  const withFees = (name, shown) => ({
    body: `<title>${name}</title><main><p>${prose(name, 200)}</p><p id="fees"></p></main><script type="module">${asking(shown)}</script>`,
    headers: { 'content-type': 'text/html' },
  });
  const site = await serveSite({
    '/broken': withFees('broken', 'Sorry, the fees could not be loaded.'),
    '/whole': withFees('whole', 'There are no fees.'),
  });
  const space = workspace();
  await space.crawl([site.url('/broken'), site.url('/whole')], RENDER);
  const flagged = space.documents().map(({ url, quality_flags }) => [url, quality_flags.includes('partial')]);
  expect(Object.fromEntries(flagged)).toEqual({ [site.url('/broken')]: true, [site.url('/whole')]: false });
});

test('a list without end is cut at a limit and flagged, and one with an end is not', async () => {
  const site = await serveSite({
    '/endless': article(BUTTON, LIST),
    '/whole': article(BUTTON, `${LIST} button.addEventListener('click', () => button.remove());`, 'other'),
    '*': rowsUpTo(-1),
  });
  const space = workspace();
  await space.crawl([site.url('/endless'), site.url('/whole')], { ...RENDER, timeout: 5 });
  const found = space
    .documents()
    .map(({ url, text, quality_flags }) => [url, text.includes(row(2)), quality_flags.includes('partial')]);
  expect(found.sort()).toEqual([
    [site.url('/endless'), true, true],
    [site.url('/whole'), true, false],
  ]);
});

test('--wait-for holds a page until it matches, and fails one where it never does', async () => {
  const code = `setTimeout(() => document.querySelector('main').insertAdjacentHTML('beforeend', '<p class="late">${row(1)}</p>'), 3000);`;
  const site = await serveSite({ '/': article('', code) });
  expect(await saidBy(site.url())).toBe('');
  expect(await saidBy(site.url(), { ...RENDER, waitFor: '.late' })).toBe(row(1));
  expect(await failure(fetchPage(site.url(), { ...RENDER, waitFor: '.never', timeout: 2 }))).toMatchObject({
    reason: 'timeout',
    message: expect.stringContaining('--wait-for .never'),
  });
});

test('a script takes the encoding of its page, and XHTML is read as XML unless it is broken', async () => {
  const word = Buffer.from([0xf8, 0xeb, 0xfe, 0xe7]);
  const xhtml = (extra) =>
    typed('application/xhtml+xml')(`<html xmlns="http://www.w3.org/1999/xhtml"><head><title>X</title></head><body>
      <main><p id="place">${prose('app')} </p></main>${extra}</body></html>`);
  const site = await serveSite({
    '/old': typed('text/html; charset=windows-1251')(app('return word;', '<script src="/word.js"></script>')),
    '/word.js': script(Buffer.concat([Buffer.from('var word = "'), word, Buffer.from('"')])),
    '/xml': xhtml('<script src="/none.js"/><script src="/add.js"/>'),
    '/broken': xhtml('<br><script src="/add.js"></script>'),
    '/none.js': script(''),
    '/add.js': script("document.getElementById('place').append('added');"),
  });
  expect(await Promise.all(['/old', '/xml', '/broken'].map((path) => saidBy(site.url(path))))).toEqual([
    'шлюз',
    'added',
    'added',
  ]);
});

test('text that grows for seconds inside a shadow tree is waited for', async () => {
  const code = `const tree = host.attachShadow({ mode: 'open' }); let at = 0;
    const timer = setInterval(() => { tree.innerHTML += '<p>${row("' + at + '")}</p>'; if (++at === 30) clearInterval(timer); }, 100);`;
  const site = await serveSite({ '/': article('<div id="host"></div>', code) });
  expect(paragraphs(await saidBy(site.url()))).toHaveLength(30);
});

test('two sites share a module that answers each origin by name', async () => {
  const cdn = await serveSite({
    '/lib.js': byRequest(({ headers }) =>
      script("export const word = 'shared';", { 'access-control-allow-origin': headers.origin, vary: 'Origin' }),
    ),
  });
  for (const host of ['127.0.0.2', '127.0.0.3']) {
    const site = await serveSite({ '/': app(`return (await import('${cdn.url('/lib.js')}')).word;`) }, { host });
    expect(await saidBy(site.url())).toBe('shared');
  }
});

test('an app reads the body of a 401, and a page may set a cookie and reload', async () => {
  const site = await serveSite({
    '/guest': app("return (await (await fetch('/me')).json()).role;"),
    '/me': { ...data({ role: 'guest' }), status: 401 },
    '/check': byRequest(({ headers }) =>
      headers.cookie === 'seen=1'
        ? app("return 'in';")
        : "<script>document.cookie = 'seen=1'; location.reload();</script>",
    ),
  });
  expect([await saidBy(site.url('/guest')), await saidBy(site.url('/check'))]).toEqual(['guest', 'in']);
});

test('a page finds nothing that the one before it has stored', async () => {
  const code = `const said = [localStorage.length, sessionStorage.length, document.cookie.length, name.length].join(' ');
    localStorage.a = sessionStorage.a = name = 'a'; document.cookie = 'a=1'; return said;`;
  const site = await serveSite({ '*': app(code) });
  for (const path of ['/a', '/b']) expect(await saidBy(site.url(path))).toBe('0 0 0 0');
});

test("where another site's robots.txt refuses a page's data, the reason says so, and nothing advises --render", async () => {
  const api = await serveSite({ '/robots.txt': 'User-agent: *\nDisallow: /', '*': data(1) }, { host: '127.0.0.2' });
  const site = await serveSite({ '/': app(`await fetch('${api.url('/data')}');`) });
  const space = workspace();
  const { notices } = await space.crawl(site.url(), RENDER);
  expect(space.pages()).toMatchObject([{ reason: 'robots', detail: expect.stringContaining(api.url('/data')) }]);
  expect(notices.join()).not.toContain('--render');
});
