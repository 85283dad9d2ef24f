import { createReadStream, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import { getDomain } from 'tldts';
import { WARCParser } from 'warcio';
import { decodeText } from '../pipeline/corpus/records/raw-page.ts';

/** A line of `truth.jsonl.gz`: the page's whole text, or snippets that must and must not be in it. */
export interface Truth {
  url: string;
  type: string;
  metric: 'words' | 'shingles' | 'snippets';
  text?: string;
  with?: string[];
  without?: string[];
}

export interface LabelledPage {
  set: string;
  /** The registered domain: `a.example.com` and `b.example.com` often share a template. */
  site: string;
  truth: Truth;
  html(): string;
}

const keyOf = (url: string) => percentDecode(new URL(url).href);

async function readSet(folder: string, set: string): Promise<LabelledPage[]> {
  const lines = gunzipSync(readFileSync(join(folder, 'truth.jsonl.gz')))
    .toString()
    .split('\n')
    .filter(Boolean);
  const truths = new Map(lines.map((line): Truth => JSON.parse(line)).map((truth) => [keyOf(truth.url), truth]));
  const pages: LabelledPage[] = [];
  for (const name of readdirSync(folder).sort()) {
    if (!name.endsWith('.warc.gz')) continue;
    for await (const record of new WARCParser(createReadStream(join(folder, name)))) {
      const truth = record.warcTargetURI ? truths.get(keyOf(record.warcTargetURI)) : undefined;
      if (!truth) continue;
      const type = record.httpHeaders?.headers.get('content-type') ?? undefined;
      // Bytes are kept rather than strings, which would fill the heap.
      const body = Buffer.from(await record.readFully(true));
      const site = getDomain(truth.url, { allowPrivateDomains: true }) ?? truth.url;
      pages.push({ set, site, truth, html: () => decodeText(body, type) });
    }
  }
  return pages;
}

/** Reads every subfolder that has a `truth.jsonl.gz`. */
export async function readSets(folder: string): Promise<LabelledPage[]> {
  const sets = existsSync(folder) ? readdirSync(folder).sort() : [];
  const pages: LabelledPage[] = [];
  for (const set of sets) {
    if (existsSync(join(folder, set, 'truth.jsonl.gz'))) pages.push(...(await readSet(join(folder, set), set)));
  }
  return pages;
}
