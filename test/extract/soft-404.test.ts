import { expect, test } from 'vitest';
import { ENGLISH, extract } from './pages.ts';

async function reasonOf(title, heading, text = 'Try the search box, or go back to the start.', url?) {
  const html = `<title>${title}</title><main><h1>${heading}</h1><p>${text}</p></main>`;
  return (await extract('html', html, { url })).rejection?.reason;
}

test.each([
  ['Page not found | Harbour Notes', 'Lost at sea'],
  ['404 Not Found', 'Not Found'],
  ['Harbour Notes', 'Oops! That page can’t be found.'],
  ['Harbour Notes', 'Sorry, we couldn’t find that page'],
  ['Harbour Notes', 'Error 404: page not found'],
  ['Harbour Notes', '404'],
  ['Seite nicht gefunden', 'Fehler'],
  ['页面不存在', '页面不存在'],
])('"%s" with the heading "%s" is a soft 404', async (title, heading) => {
  expect(await reasonOf(title, heading)).toBe('soft-404');
});

test.each([
  ['a short article about the error', 'How to fix a 404 Not Found error', ENGLISH, undefined],
  ['a long page named after it', '404 Not Found', ENGLISH.repeat(5), undefined],
  ['a reference entry', '404 Not Found', ENGLISH, 'https://example.com/http/status/404'],
  ['a home page', 'Page not found', ENGLISH, 'https://example.com/'],
  ['a number', 'Room 404', 'On the fourth floor.', undefined],
  ['a headline with the words', 'Missing sailor not found', 'The search goes on.', undefined],
])('%s is not', async (_, title, text, url) => {
  expect(await reasonOf(title, title, text, url)).toBeUndefined();
});
