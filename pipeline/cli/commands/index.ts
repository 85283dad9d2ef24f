import type { Command } from '../command.ts';
import { check } from './check.ts';
import { compact } from './compact.ts';
import { crawl } from './crawl.ts';
import { forget } from './forget.ts';
import { ingest } from './ingest.ts';
import { mcp } from './mcp.ts';
import { push } from './push.ts';
import { read } from './read.ts';
import { recrawl } from './recrawl.ts';
import { replays } from './replay.ts';
import { sample } from './sample.ts';
import { search } from './search.ts';
import { serve } from './serve.ts';
import { status } from './status.ts';
import { verify } from './verify.ts';
import { why } from './why.ts';
import { worker } from './worker.ts';

/** In the order of the help. */
export const COMMANDS: Command[] = [
  crawl,
  ingest,
  ...replays,
  recrawl,
  check,
  search,
  mcp,
  push,
  status,
  why,
  sample,
  forget,
  compact,
  verify,
  read,
  serve,
  worker,
];
