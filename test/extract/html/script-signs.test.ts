import { expect, test } from 'vitest';
import { scriptSignIn } from '../../../pipeline/extract/html/script-signs.ts';
import { prose } from '../../support/text.ts';

const SCRIPT = '<script src="app.js"></script>';
const within = (markup) => `<main><p>${prose('page')}</p>${markup}</main>${SCRIPT}`;

test.each([
  ['<div id="root"></div>', undefined],
  [`<div id="root"></div>${SCRIPT}`, 'shell'],
  [`<noscript>You need to enable JavaScript to run this app.</noscript><h1>Shop</h1>${SCRIPT}`, 'shell'],
  [`<div id="app">Loading…</div>${SCRIPT}`, 'shell'],
  [`<p>We are closed today.</p>${SCRIPT}`, undefined],
  [`${within('')}<div id="root"></div>`, undefined],
  [within('<div id="root"></div>'), 'gap'],
  [within('<div>Wird geladen …</div>'), 'gap'],
  [within('<h2>Loading</h2><pre>Loading...</pre>'), undefined],
  [within('<div id="comments">Loading…</div>'), undefined],
  [within('<button>Load more</button>'), 'gap'],
  [within('<div role="tabpanel"></div>'), 'gap'],
  [within('<div id="rates"></div><script>document.getElementById("rates").innerHTML = rates;</script>'), 'gap'],
  [within('<a href="#/locks">Locks</a>'), 'gap'],
  [within('<a href="#/definitions/Sack">Sack</a><h2 id="/definitions/Sack">Sack</h2>'), undefined],
  [within('<p v-for="shop in shops">{{ shop }}</p>'), 'gap'],
  [within('<ul><template x-for="shop in shops"><li x-text="shop"></li></template></ul>'), 'gap'],
  [within('<div hx-get="/hours" hx-trigger="revealed"></div>'), 'gap'],
  [`${within('')}<footer><p v-for="shop in shops">{{ shop }}</p></footer>`, undefined],
  [within('<shop-card><span slot="name">Chandlery</span></shop-card>'), 'hint'],
  [within('<div id="rates"></div>'), 'hint'],
  [within('<a href="#rates">Rates</a><div id="rates"></div>'), undefined],
])('the sign of scripts, case %#', (html, kind) => {
  expect(scriptSignIn(html)?.kind).toBe(kind);
});
