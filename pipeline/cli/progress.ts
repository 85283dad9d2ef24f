import type { HostActivity, ProgressEvent } from '../corpus/run/events.ts';
import { formatCount, printable } from './terminal.ts';

const PLAIN_EVERY_MS = 5000;
const CELLS_A_TOKEN = 5;
const BAR_CELLS = 20;

export interface Display {
  show(event: ProgressEvent): void;
  /** Clears the live part. */
  close(): void;
}

function bar(filled: number, cells: number): string {
  return '█'.repeat(Math.floor(filled)).padEnd(cells, '░');
}

function hostLine({ host, tokens, burst, inFlight, requests, waitSeconds }: HostActivity, width: number): string {
  const bucket =
    tokens === null
      ? 'no pacing'
      : `bucket ${bar(tokens * CELLS_A_TOKEN, burst * CELLS_A_TOKEN)} ${tokens.toFixed(1)}/${burst}`;
  const doing =
    inFlight > 0 ? `${inFlight} in flight` : waitSeconds > 0 ? `waits ${waitSeconds.toFixed(1)} s` : 'ready';
  return `  ${host.padEnd(width)}  ${bucket}  ${doing.padEnd(12)}  ${formatCount(requests)} requests`;
}

function linesOf(event: Exclude<ProgressEvent, { type: 'notice' }>, live: boolean): string[] {
  if (event.type === 'stage') return [`${event.stage}: started`];
  if (event.type === 'progress') {
    return [
      `${event.stage}: ${live ? `${bar((event.done / event.total) * BAR_CELLS, BAR_CELLS)} ` : ''}${event.done} of ${event.total} units`,
    ];
  }
  const width = Math.max(...event.hosts.map(({ host }) => host.length));
  const hosts = live ? event.hosts.map((host) => hostLine(host, width)) : [];
  return [`crawl: ${formatCount(event.fetched)} fetched, ${formatCount(event.failed)} failed`, ...hosts];
}

/** On a terminal, a few lines that are redrawn. Into a pipe or a log, a plain line now and then. */
export async function openDisplay(stream: NodeJS.WriteStream): Promise<Display> {
  const redraw =
    stream.isTTY && process.env.TERM !== 'dumb'
      ? (await import('log-update')).createLogUpdate(stream, { showCursor: true })
      : null;
  let lastPlainAt = 0;
  return {
    show(event) {
      if (event.type === 'notice') {
        redraw?.clear();
        stream.write(`note: ${printable(event.message)}\n`);
      } else if (redraw) {
        redraw(printable(linesOf(event, true).join('\n')));
      } else if (event.type === 'stage' || Date.now() - lastPlainAt >= PLAIN_EVERY_MS) {
        lastPlainAt = Date.now();
        stream.write(`${linesOf(event, false).join('\n')}\n`);
      }
    },
    close: () => redraw?.clear(),
  };
}
