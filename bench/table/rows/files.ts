// Office files, a repository and a mailbox.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BASELINE } from '../../support/peers.ts';
import { filesIn, newFolder } from '../folders.ts';
import { english, sentenceOf } from '../inputs/english.ts';
import { labelled } from '../inputs/labelled.ts';
import { countOf, faultUnless, type Row, type Size, shared, shareOf } from '../row.ts';
import { byCommand, byRelease, firstRun, type Job, type Options, withLibrary } from '../ways.ts';

const PROJECT = fileURLToPath(new URL('../../..', import.meta.url));
const MESSAGES = 1000;

/** The ingest of a folder that `fill` writes. */
const ingestOf = (fill: (folder: string, size: Size) => void, options?: Options) =>
  shared(async (size: Size): Promise<Job> => {
    const folder = newFolder();
    fill(folder, size);
    return { command: 'ingest', inputs: [folder], options };
  });

/** The labelled files once, or ten times. */
const office = ingestOf((folder, size) => {
  const paths = labelled('office-dev', /(?<!\.jsonl)$/);
  for (let at = 0; at < countOf(size, 10 * paths.length); at++) {
    const path = paths[at % paths.length];
    copyFileSync(path, join(folder, `${at}-${basename(path)}`));
  }
});

const repository = ingestOf(
  (folder, size) => {
    const paths = ['docs', 'pipeline', 'test'].flatMap((part) => filesIn(join(PROJECT, part)));
    for (const path of shareOf(
      size,
      paths.filter((path) => /\.(md|ts)$/.test(path)),
      500,
    )) {
      const copy = join(folder, relative(PROJECT, path));
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(path, copy);
    }
  },
  { sourceCode: true },
);

/** Every second message is HTML. */
function messageOf(id: number): string {
  const [type, body] = id % 2 ? ['html', `<p>${english(id).replaceAll('\n\n', '<p>')}`] : ['plain', english(id)];
  return `From keeper@mill.example Mon Jan  1 09:00:00 2024
From: Keeper <keeper@mill.example>
To: miller@mill.example
Date: Mon, 1 Jan 2024 09:00:00 +0000
Message-ID: <${id}@mill.example>
Subject: ${sentenceOf(id)
    .replace(/[^\w ]/g, '')
    .slice(0, 60)}
Content-Type: text/${type}; charset=utf-8
Content-Transfer-Encoding: base64

${Buffer.from(body).toString('base64').replace(/.{76}/g, '$&\n')}

`;
}

const mailbox = ingestOf((folder, size) =>
  writeFileSync(
    join(folder, 'mail.mbox'),
    Array.from({ length: countOf(size, MESSAGES) }, (_, id) => messageOf(id)).join(''),
  ),
);

export const FILES: Row[] = [
  {
    name: 'office',
    way: 'command',
    what: '`ingest` of office files',
    ours: firstRun(byCommand, office),
    beside: [BASELINE, firstRun(byRelease, office)],
  },
  ...withLibrary(
    {
      name: 'repository',
      way: 'command',
      what: '`ingest --source-code` of this project',
      ours: firstRun(byCommand, repository),
    },
    repository,
  ),
  ...withLibrary(
    {
      name: 'mail',
      way: 'command',
      what: '`ingest` of an mbox',
      ours: firstRun(byCommand, mailbox, ({ exported }, _, size) => ({
        fault: faultUnless(exported, countOf(size, MESSAGES)),
      })),
    },
    mailbox,
  ),
];
