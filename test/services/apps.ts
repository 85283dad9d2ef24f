import { fetchPage } from '../../pipeline/index.ts';
import { LOCAL } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

export const RENDER = { ...LOCAL, render: ['**'], timeout: 60 };
export const AUTO = { ...RENDER, render: ['auto'] };
export const typed = (type) => (body, headers) => ({ headers: { 'content-type': type, ...headers }, body });
export const script = typed('text/javascript');
export const data = (value) => typed('application/json')(JSON.stringify(value));

/** A page that shows what an async function body returns, after a paragraph of prose. */
export const app = (
  code,
  markup = '',
) => `<!doctype html><title>App</title><body>${markup}<main id="root"></main><script>
  (async () => { ${code} })().then((said = '') => { root.innerHTML = '<p>${prose('app')} ' + said + '</p>'; });</script>`;

/** A page with a paragraph of prose, then this markup, and a script. */
export const article = (markup, code = '', seed = 'app') =>
  `<!doctype html><title>Page</title><main><p>${prose(seed)}</p>${markup}</main><script>${code}</script>`;

export const saidBy = async (url, options = RENDER) =>
  (await fetchPage(url, options)).markdown.replace(prose('app'), '').trim();

export const failure = (promise) =>
  promise.then(
    () => null,
    (error) => error,
  );
