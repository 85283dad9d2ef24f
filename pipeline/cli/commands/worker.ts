import { UsageError } from '../../corpus/errors.ts';
import type { Command } from '../command.ts';
import { optionFlag, ownNumber } from '../flags.ts';

const LOCK_SECONDS = 30;
const REPEAT_AFTER_MS = 60_000;

export const worker: Command = {
  name: 'worker',
  summary: 'Do the work of the commands that are given the same --database, until stopped',
  groups: ['cluster'],
  flags: {
    'allow-net': optionFlag('allowNet'),
    proxy: optionFlag('proxy'),
    browser: optionFlag('browser'),
    concurrency: {
      ...optionFlag('concurrency'),
      help: "Requests in flight on this worker, in place of the corpus's --concurrency",
      default: undefined,
    },
    'lock-seconds': {
      placeholder: 'N',
      help: 'Another worker takes over a job of which this one has said nothing for so long',
      default: String(LOCK_SECONDS),
    },
  },
  example: 'corpusmill worker --database postgres://corpusmill@db.example/corpusmill',
  async run({ flags, session }) {
    const { database, ...options } = session.options;
    if (typeof database !== 'string') throw new UsageError('Give --database, or set CORPUSMILL_DATABASE_URL.');
    const isLockTime = (seconds: number): boolean => seconds >= 1 && seconds <= 3600;
    const seconds = ownNumber(flags, 'lock-seconds', 'a number from 1 to 3600', isLockTime) ?? LOCK_SECONDS;

    let last = { message: '', at: 0 };
    const log = (message: string): void => {
      if (message === last.message && Date.now() - last.at < REPEAT_AFTER_MS) return;
      last = { message, at: Date.now() };
      session.onEvent({ type: 'notice', message });
    };
    const { work } = await import('../../engine/cluster/worker.ts');
    const result = await work({
      url: database,
      lockMs: Math.round(seconds * 1000),
      options,
      signal: session.signal,
      log,
    });
    return { result, lines: [`Stopped after ${result.jobs} jobs.`] };
  },
};
