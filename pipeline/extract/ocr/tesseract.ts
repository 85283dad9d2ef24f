import { execFile, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { UsageError } from '../../corpus/errors.ts';
import { type Reading, usageOfProcess, watchTimeLimit } from '../../corpus/run/time-limit.ts';
import { DOCUMENT_LIMITS } from '../../corpus/run/units.ts';

const PAGE_SECONDS = 120;

let installed: Promise<string[] | null> | undefined;

/** Null if Tesseract itself is missing. */
function installedLanguages(): Promise<string[] | null> {
  installed ??= promisify(execFile)('tesseract', ['--list-langs']).then(
    ({ stdout }) => stdout.trim().split(/\r?\n/).slice(1),
    () => null,
  );
  return installed;
}

/** If something is missing for OCR in these languages, the error says how to install it. */
export async function requireTesseract(languages: readonly string[]): Promise<void> {
  if (languages.length === 0) return;
  const present = await installedLanguages();
  const missing = languages.filter((language) => !present?.includes(language));
  if (missing.length === 0) return;
  // A program that goes on may install it and ask again.
  installed = undefined;
  const short = missing.find(({ length }) => length === 2);
  if (short)
    throw new UsageError(`--ocr needs Tesseract's name for "${short}", which has three letters, such as eng or deu.`);
  const packages = missing.map((language) => `tesseract-ocr-${language.toLowerCase().replace(/[_/]/g, '-')}`);
  const commands: Partial<Record<NodeJS.Platform, string>> = {
    darwin: 'brew install tesseract tesseract-lang',
    win32: 'winget install UB-Mannheim.TesseractOCR',
  };
  const command =
    commands[process.platform] ?? `sudo apt install ${[...(present ? [] : ['tesseract-ocr']), ...packages].join(' ')}`;
  const lack = present
    ? `Tesseract's data for ${missing.join(', ')}, and it has only ${present.join(', ') || 'none'}`
    : 'Tesseract, which is not on PATH';
  throw new UsageError(`--ocr needs ${lack}. Run: ${command}`);
}

/**
 * What Tesseract writes for an image, or null if Tesseract fails or runs past a limit. The bytes must be an image: anything else
 * it takes for a list of files and URLs to read. `progress` is called for as long as it may go on.
 */
async function run(
  image: Uint8Array,
  languages: readonly string[],
  flags: string[],
  progress: () => void,
): Promise<Buffer | null> {
  const command = ['tesseract', 'stdin', 'stdout', '-l', languages.join('+'), ...flags];
  // A small file can hold a huge picture. Only Linux enforces this limit.
  if (process.platform === 'linux')
    command.unshift('sh', '-c', `ulimit -v ${2 * DOCUMENT_LIMITS.heapMiB * 1024}; exec "$@"`, 'sh');
  // Each core has a document of its own already.
  const child = spawn(command[0], command.slice(1), {
    env: { ...process.env, OMP_THREAD_LIMIT: '1' },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const chunks: Buffer[] = [];
  // It writes after each page of a file that has several, which starts the limit anew.
  child.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
  const read = (): Reading => {
    progress();
    return { step: chunks.length, ...usageOfProcess(child.pid) };
  };
  const endWatch = watchTimeLimit(PAGE_SECONDS, read, () => child.kill('SIGKILL'));
  child.stdin.on('error', () => {}).end(image);
  const status = await new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  endWatch();
  return status === 0 ? Buffer.concat(chunks) : null;
}

/** The hOCR of each page of an image. */
export async function readImage(
  image: Uint8Array,
  languages: readonly string[],
  progress: () => void,
  dpi?: number,
): Promise<string[]> {
  const flags = ['--psm', '3', ...(dpi ? ['--dpi', String(Math.round(dpi))] : []), '-c', 'tessedit_create_hocr=1'];
  const hocr = (await run(image, languages, flags, progress))?.toString() ?? '';
  return hocr
    .split('</body>')[0]
    .split(/(?=<div class=.ocr_page)/)
    .slice(1);
}

/** An image as a PDF with a point for each pixel. Mode 13 takes a page for one line, and so spends no time on it. */
export function imageAsPdf(
  image: Uint8Array,
  languages: readonly string[],
  progress: () => void,
): Promise<Buffer | null> {
  return run(image, languages, ['--psm', '13', '--dpi', '72', '-c', 'tessedit_create_pdf=1'], progress);
}
