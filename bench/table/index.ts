// Runs the chosen rows, and prints each as soon as it is measured.
import { availableParallelism, cpus } from 'node:os';
import picomatch from 'picomatch';
import { MissingInput, type Outcome, type Row, type Size } from './row.ts';
import { FEATURES } from './rows/features.ts';
import { FILES } from './rows/files.ts';
import { MAIN } from './rows/main.ts';
import { NIGHTS } from './rows/nights.ts';
import { PEERS } from './rows/peers.ts';
import { READING } from './rows/reading.ts';
import { SEARCHING } from './rows/searching.ts';
import { refuse, settings, USAGE } from './settings.ts';

const GROUPS: Record<string, Row[]> = {
  main: MAIN,
  features: [...FILES, ...FEATURES, ...NIGHTS, ...SEARCHING, ...READING],
  peers: PEERS,
};
const ROWS = Object.values(GROUPS).flat();
const COLUMNS = ['Row', 'Way', 'What', 'Items', 'CPU s', 'Growth', 'MiB', 'Beside', 'Share', 'Notes'];

/** Releases and peers differ a little in what they keep. */
const TOLERANCE = 0.05;
const MOST_GROWTH = 12;

function chosenRows(): Row[] {
  const named = settings.names.flatMap((name) => {
    const rows = Object.hasOwn(GROUPS, name) ? GROUPS[name] : ROWS.filter((row) => picomatch.isMatch(row.name, name));
    return rows.length > 0 ? rows : refuse(`There is no row, group or run "${name}". --list names them.`);
  });
  return named.length > 0 ? [...new Set(named)] : ROWS;
}

/** A share means nothing unless both sides did the same work. */
function faultOf(ours: Outcome, theirs = ours): string | null {
  if (ours.fault) return ours.fault;
  if (!(ours.taken > 0) || ours.given === 0) return 'nothing was done';
  if (ours.taken !== theirs.taken) return `${ours.taken} items against ${theirs.taken}`;
  if (ours.given === undefined || theirs.given === undefined) return null;
  const isAlike = Math.abs(ours.given - theirs.given) <= Math.max(1, TOLERANCE * theirs.given);
  return isAlike ? null : `${ours.given} results against ${theirs.given}`;
}

function failed(message: string): string {
  process.exitCode = 1;
  return `**Failed:** ${message}`;
}

/** The cells from `Items` on. */
async function figuresOf({ ours, beside, byClock }: Row): Promise<string[]> {
  const sizes: Size[] = settings.small ? ['small'] : ['small', 'large'];
  const runs: { own: Outcome; other?: Outcome }[] = [];
  for (const size of sizes) runs.push({ own: await ours(size), other: await beside?.[1](size) });

  const { own, other } = runs[runs.length - 1];
  const bySize = (cell: (run: (typeof runs)[number]) => string): string => runs.map(cell).join(' / ');
  const growth = own.cpuSeconds / runs[0].own.cpuSeconds;
  const faults = runs.flatMap((run) => faultOf(run.own, run.other) ?? []);
  const clock =
    byClock &&
    other &&
    `by the clock ${own.seconds.toFixed(1)} s, ${(other.seconds / own.seconds).toFixed(1)}× as fast`;
  return [
    own.taken.toLocaleString('en'),
    bySize((run) => run.own.cpuSeconds.toFixed(2)),
    settings.small ? '' : growth > MOST_GROWTH ? `**${growth.toFixed(1)}×**` : `${growth.toFixed(1)}×`,
    own.peakMiB.toFixed(0),
    beside?.[0] ?? '',
    other ? bySize((run) => (run.own.cpuSeconds / (run.other as Outcome).cpuSeconds).toFixed(2)) : '',
    [own.note, other?.remark, clock, faults.length > 0 && failed(faults.join(', '))].filter(Boolean).join('; '),
  ];
}

/** One row's error does not cost the others. */
function withoutFigures(error: Error): string[] {
  if (!(error instanceof MissingInput)) console.error(error);
  const note = error instanceof MissingInput ? `Skipped: ${error.message}` : failed(error.message.split('\n')[0]);
  return [...Array<string>(6).fill(''), note];
}

const printLine = (cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);

export async function printTable(runs: string[]): Promise<void> {
  if (settings.list) {
    const groups = Object.entries(GROUPS).map(([group, rows]) => `${group}: ${rows.map(({ name }) => name).join(' ')}`);
    return console.log([USAGE, ...groups, `Runs: ${runs.join(' ')}`].join('\n\n'));
  }
  const rows = chosenRows();
  console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}.\n`);
  printLine(COLUMNS);
  printLine(COLUMNS.map(() => '---'));
  for (const row of rows)
    printLine([`\`${row.name}\``, row.way, row.what, ...(await figuresOf(row).catch(withoutFigures))]);
}
