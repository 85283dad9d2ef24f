// The entry point of a converter process. Native code runs here, so that its crash or its runaway ends nothing else.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { builtFile } from '../../corpus/built.ts';
import { messageOf } from '../../corpus/errors.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Converter, Job } from '../../corpus/run/converter.ts';
import { resetHeapFlags, tuneV8 } from './v8-flags.ts';

export type Message = 'progress' | { result: unknown; rss: number; workedMs: number };

const CONVERTERS: Record<Job['converter'], () => Promise<{ convert: Converter<unknown> }>> = {
  pdf: () => import('../../extract/pdf/index.ts'),
  office: () => import('../../extract/office/index.ts'),
  image: () => import('../../extract/ocr/index.ts'),
  msg: () => import('../../extract/mail/msg.ts'),
  portfolio: () => import('../../extract/pdf/attachments.ts'),
  'unpack-msg': async () => ({ convert: (await import('../../extract/mail/msg.ts')).unpack }),
  'unpack-pdf': async () => ({ convert: (await import('../../extract/pdf/attachments.ts')).unpack }),
};

const send = (message: Message): void => void process.send?.(message);

resetHeapFlags();
const watchdog = new Worker(builtFile('engine/converters/watchdog.js'), {
  workerData: { mebibytes: Number(process.argv[2]), parent: process.ppid },
});
const started = once(watchdog, 'message').then(() => {
  watchdog.unref();
  tuneV8();
});

process.on('message', async (job: Job | 'prepare') => {
  await started;
  if (job === 'prepare') {
    const pdfium = import('../../extract/pdf/pdfium/library.ts').then(({ loadPdfium }) => loadPdfium());
    // A failure shows in the first job.
    return void Promise.allSettled([pdfium, CONVERTERS.pdf()]);
  }
  const result = await CONVERTERS[job.converter]()
    .then(({ convert }) => convert(job, () => send('progress')))
    .catch(
      (error): Failure => ({ reason: 'unreadable', detail: `its converter failed: ${messageOf(error).slice(0, 500)}` }),
    );
  const { user, system } = process.cpuUsage();
  send({ result, rss: process.memoryUsage.rss(), workedMs: (user + system) / 1000 });
});
