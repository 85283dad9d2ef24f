import { extractPage } from '../../pipeline/extract/page.ts';

export const ENGLISH =
  'The tide rises twice a day because the moon pulls on the water that is nearest to it. Sailors who have to cross ' +
  'a shallow bar read the tables with care, and they leave the harbour an hour before high water. A strong wind ' +
  'from the west can add half a metre to this level, so the printed figure should be taken as a guide only.';

const TYPES = { html: 'text/html', pdf: 'application/pdf', text: 'text/plain', markdown: 'text/markdown' };

export function rawPage(kind, body, { url = 'https://example.com/notes/tides', headers: own = {} } = {}) {
  const headers = { 'content-type': TYPES[kind], ...own };
  return { url, recordId: '<urn:uuid:0>', fetchedAt: '2024-05-06T07:08:09Z', kind, headers, body: Buffer.from(body) };
}

/** In the test's own process. */
const convert = async (job) =>
  (await import(`../../pipeline/extract/${job.converter}/index.ts`)).convert(job, () => {});

export function extract(kind, body, { maskPii = false, ...page } = {}) {
  return extractPage(rawPage(kind, body, page), {
    extractors: ['blocks', 'rules'],
    minLength: 200,
    maskPii,
    convert,
    signposts: true,
  });
}
