// Web pages, PDFs and rows, from the first byte to the export.
import { measure } from '../../support/measure.ts';
import { BASELINE, pythonPeer } from '../../support/peers.ts';
import { bytesIn, inFolder } from '../folders.ts';
import { englishRows } from '../inputs/english.ts';
import { pdfs, warcs } from '../inputs/labelled.ts';
import { crawledBy, crawlOfManual, IN_FLIGHT } from '../inputs/manual.ts';
import type { Row, Size } from '../row.ts';
import { byCommand, byRelease, firstRun, type Inspect, type Job, type Options, withLibrary } from '../ways.ts';

const rows = englishRows(15_000);

const ingestOfRows =
  (options: Options) =>
  async (size: Size): Promise<Job> => ({ command: 'ingest', inputs: [rows(size)], options });
const ingestOfWarcs = async (size: Size): Promise<Job> => ({ command: 'ingest', inputs: await warcs(size) });
const ingestOfPdfs = async (size: Size): Promise<Job> => ({ command: 'ingest', inputs: pdfs(size) });

const onDisk: Inspect = (_, corpus, size) => {
  const input = bytesIn(rows(size));
  return { note: `${(bytesIn(corpus) / input).toFixed(2)}× its ${(input / 1e6).toFixed(0)} MB on disk` };
};

function besideRelease(name: string, what: string, jobOf: (size: Size) => Promise<Job>, inspect?: Inspect): Row {
  const ours = firstRun(byCommand, jobOf, inspect);
  return { name, way: 'command', what, ours, beside: [BASELINE, firstRun(byRelease, jobOf)] };
}

export const crawlStage = firstRun(byCommand, crawlOfManual({ until: 'crawl' }));
export const wholeManual = besideRelease('manual', '`crawl` of the PostgreSQL manual', crawlOfManual());
const plainRows = besideRelease('rows', '`ingest` of English rows', ingestOfRows({}), onDisk);

export const MAIN: Row[] = [
  ...withLibrary(besideRelease('warc', '`ingest` of the labelled WARC files', ingestOfWarcs), ingestOfWarcs),
  ...withLibrary(wholeManual, crawlOfManual()),
  {
    name: 'manual-scrapy',
    way: 'command',
    what: 'its crawl stage',
    ours: crawlStage,
    beside: [
      'Scrapy',
      crawledBy((seed) =>
        inFolder((folder) => measure([...pythonPeer('scrapy_pipeline.py'), seed, String(IN_FLIGHT), 'fetch'], folder)),
      ),
    ],
    byClock: true,
  },
  ...withLibrary(besideRelease('pdf', '`ingest` of the labelled PDF pages', ingestOfPdfs), ingestOfPdfs),
  ...withLibrary(plainRows, ingestOfRows({})),
  besideRelease('rows-chunk', 'with `--chunk 512`', ingestOfRows({ chunk: 512 }), onDisk),
  {
    name: 'rows-lean',
    way: 'command',
    what: 'with `--format parquet --fields id,url,text --changes off`',
    ours: firstRun(
      byCommand,
      ingestOfRows({ format: ['parquet'], fields: ['id', 'url', 'text'], changes: 'off' }),
      onDisk,
    ),
    beside: plainRows.beside && [`${BASELINE}, defaults`, plainRows.beside[1]],
  },
];
