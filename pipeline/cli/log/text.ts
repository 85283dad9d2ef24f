import type { HostActivity } from '../../corpus/run/events.ts';
import { Pace } from '../../corpus/run/pace.ts';
import { formatCount, formatCounted, printable } from '../terminal.ts';
import { type Log, PROGRESS_EVERY_MS, type ShownEvent } from './log.ts';

const CELLS_A_TOKEN = 5;
const BAR_CELLS = 20;
const COUNTED: Record<string, string | undefined> = { index: 'documents', push: 'documents', embed: 'texts' };

type Progress = Exclude<ShownEvent, { type: 'notice' | 'request' }>;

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

/** An estimate is rough, so a long one loses its seconds. */
function timeLeft(seconds: number | null): string {
  if (!seconds) return '';
  if (seconds < 90) return `, about ${seconds} s left`;
  const minutes = Math.round(seconds / 60);
  return `, about ${minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`} left`;
}

/** On a terminal, a few lines that are redrawn. Into a pipe or a file, a plain line now and then. */
export async function textLog(stream: NodeJS.WriteStream, command: string | undefined): Promise<Log> {
  const redraw =
    stream.isTTY && process.env.TERM !== 'dumb'
      ? (await import('log-update')).createLogUpdate(stream, { showCursor: true })
      : null;
  let lastPlainAt = 0;
  let pace = new Pace();
  let pacedStage = '';

  const linesOf = (event: Progress): string[] => {
    switch (event.type) {
      case 'stage':
        return [`${event.stage === 'crawl' && command === 'ingest' ? 'ingest' : event.stage}: started`];
      case 'progress': {
        const { stage, done, total } = event;
        // A stage may have several series of units, each of which counts from 1.
        if (done === 1 || stage !== pacedStage) pace = new Pace();
        pacedStage = stage;
        const left = timeLeft(pace.secondsLeft(Date.now(), done, total - done));
        return [
          `${stage}: ${redraw ? `${bar((done / total) * BAR_CELLS, BAR_CELLS)} ` : ''}${done} of ${total} ${COUNTED[stage] ?? 'units'}${left}`,
        ];
      }
      case 'ingest': {
        const rows = event.rows > 0 ? `, ${formatCounted(event.rows, 'row')}` : '';
        return [`ingest: ${formatCounted(event.files, 'file')} found, ${formatCount(event.read)} read${rows}`];
      }
      case 'crawl': {
        const [fetched, failed, queued] = [event.fetched, event.failed, event.queued].map(formatCount);
        const width = Math.max(...event.hosts.map(({ host }) => host.length));
        const hosts = redraw ? event.hosts.map((host) => hostLine(host, width)) : [];
        return [
          `crawl: ${fetched} fetched, ${failed} failed, ${queued} queued${timeLeft(event.secondsLeft)}`,
          ...hosts,
        ];
      }
    }
  };
  const say = (line: string): void => {
    redraw?.clear();
    stream.write(`${printable(line)}\n`);
  };

  return {
    show(event) {
      if (event.type === 'notice') return say(`note: ${event.message}`);
      if (event.type === 'request') {
        const { method, path, status, milliseconds } = event;
        return say(`${new Date().toISOString()} ${method} ${path} ${status ?? '-'} ${milliseconds} ms`);
      }
      const text = linesOf(event).join('\n');
      if (redraw) {
        redraw(printable(text));
      } else if (event.type === 'stage' || Date.now() - lastPlainAt >= PROGRESS_EVERY_MS) {
        lastPlainAt = Date.now();
        say(text);
      }
    },
    endProgress: () => redraw?.clear(),
    complain({ message, trace }) {
      say(`corpusmill: ${message.replace(/\s*\n\s*/g, ' ')}`);
      if (trace) say(trace);
    },
  };
}
