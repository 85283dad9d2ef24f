// The real pages and files in the folder of --data.
import { createReadStream, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WARCParser } from 'warcio';
import { filesIn, newFolder } from '../folders.ts';
import { MissingInput, type Size, shared, shareOf } from '../row.ts';
import { settings } from '../settings.ts';

export function labelled(set: string, pattern: RegExp): string[] {
  const folder = settings.data && join(settings.data, set);
  const paths = folder && existsSync(folder) ? filesIn(folder).filter((path) => pattern.test(path)) : [];
  if (paths.length === 0) throw new MissingInput(`needs \`--data\` with ${set ? `\`${set}\`` : 'WARC files'}`);
  return paths;
}

const warcFiles = (): string[] => labelled('', /\.warc\.gz$/);

/** Each response, as the gzip member that its file has. */
const responses = shared<void, Promise<Buffer[]>>(async () => {
  const members: Buffer[] = [];
  for (const path of warcFiles()) {
    const [bytes, parser] = [readFileSync(path), new WARCParser(createReadStream(path))];
    for await (const record of parser) {
      await record.skipFully();
      if (record.warcType === 'response')
        members.push(bytes.subarray(parser.offset, parser.offset + parser.recordLength));
    }
  }
  return members;
});

export const warcs = shared(async (size: Size): Promise<string[]> => {
  if (size === 'large' && settings.scale >= 1) return warcFiles();
  const path = join(newFolder(), 'pages.warc.gz');
  writeFileSync(path, Buffer.concat(shareOf(size, await responses())));
  return [path];
});

/** A sample of the same pages, as a file each. */
export const htmlFiles = shared(async (size: Size): Promise<string[]> => {
  const folder = newFolder();
  for (const [at, member] of shareOf(size, await responses(), 100).entries())
    for await (const record of new WARCParser([member]))
      writeFileSync(join(folder, `${at}.html`), await record.readFully(true));
  return filesIn(folder);
});

export const pdfs = (size: Size): string[] => shareOf(size, labelled('layout-dev', /\.pdf$/));
