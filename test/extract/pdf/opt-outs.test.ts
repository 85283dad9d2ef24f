import { expect, test } from 'vitest';
import { workspace } from '../../support/corpus.ts';
import { at, pdf } from '../../support/pdf.ts';
import { serveSite } from '../../support/site.ts';
import { extract } from '../pages.ts';

const TDM = 'xmlns:tdm="http://www.w3.org/ns/tdmrep/"';
const withXmp = (attributes, elements = '', line = 'High water is at noon.', packed = false) =>
  pdf([at(100, [line])], {
    packed,
    xmp: `<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
      <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
      <rdf:Description rdf:about="" ${attributes}>${elements}</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>`,
  });

test.each([
  [TDM, '<tdm:reservation>\n 1 </tdm:reservation>', true],
  [`tdm:reservation='1' ${TDM}`, '', true],
  ['xmlns:ns1="http://www.w3.org/ns/tdmrep#"', '<ns1:reservation>1</ns1:reservation>', true],
  ['', '<reservation xmlns="http://www.w3.org/ns/tdmrep/">1</reservation>', true],
  ['', '<tdm:reservation>1</tdm:reservation>', true],
  [TDM, '<tdm:reservation>0</tdm:reservation>', false],
  [TDM, '<!-- <tdm:reservation>1</tdm:reservation> --><tdm:policy>1</tdm:policy>', false],
  ['xmlns:tdm="https://hotel.example/ns/" tdm:reservation="1"', '', false],
])('XMP with the attributes %j and the elements %j reserves mining: %s', async (attributes, elements, isReserved) => {
  const { document } = await extract('pdf', withXmp(attributes, elements));
  expect([document.text, document.opt_outs]).toEqual(['High water is at noon.', isReserved ? ['tdm-reservation'] : []]);
});

test('--purpose train drops a PDF that its XMP reserves, crawled or ingested', async () => {
  const reserved = withXmp(`${TDM} tdm:reservation="1"`);
  const site = await serveSite({ '/a.pdf': { headers: { 'content-type': 'application/pdf' }, body: reserved } });
  const space = workspace();
  space.write('files/reserved.pdf', reserved);
  space.write('files/open.pdf', withXmp(`${TDM} tdm:reservation="0"`, '', 'Boats may land at any time.'));
  await space.ingest(`${space.folder}/files`, { purpose: 'train', minLength: 0 });
  await space.crawl(site.url('/a.pdf'));
  expect(space.documents().map(({ url }) => url)).toEqual(['file:files/open.pdf']);
  expect(Object.fromEntries(space.drops().map(({ url, reason }) => [url, reason]))).toEqual({
    'file:files/reserved.pdf': 'opt-out',
    [site.url('/a.pdf')]: 'opt-out',
  });
});

test('a reservation is found in XMP that is compressed, and far into a long packet', async () => {
  const body = withXmp(TDM, `${' '.repeat(200_000)}<tdm:reservation>1</tdm:reservation>`, 'Text.', true);
  expect((await extract('pdf', body)).document.opt_outs).toEqual(['tdm-reservation']);
});
