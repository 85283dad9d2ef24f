import { accessSync, constants, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, delimiter, join, resolve } from 'node:path';
import { UsageError } from '../../corpus/errors.ts';
import { Sites, type SiteTable } from '../../options/sites.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'chrome.exe'];
/** Chrome's installers for these systems leave PATH alone. */
const INSTALLED: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'],
  win32: ['C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe'],
};

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function onPath(name: string): string[] {
  return (process.env.PATH ?? '').split(delimiter).flatMap((folder) => (folder ? join(folder, name) : []));
}

/** The browser's executable. If something is missing for rendering, the error says what to install. */
export function findBrowser(given: string | null): string {
  try {
    createRequire(import.meta.url).resolve('playwright-core');
  } catch {
    throw new UsageError('--render needs the optional package playwright-core. Run: npm install playwright-core');
  }
  const candidates = given
    ? [...(basename(given) === given ? onPath(given) : []), resolve(given)]
    : [...NAMES.flatMap(onPath), ...(INSTALLED[process.platform] ?? [])];
  const found = candidates.find(isProgram);
  if (found) return found;
  throw new UsageError(
    `--render needs Chromium or Chrome, and ${given ? `${given} is no program` : 'neither is on PATH'}. ` +
      'Install one (on Debian: apt install chromium), or name it with --browser PATH or CORPUSMILL_BROWSER.',
  );
}

export function rendersAny(settings: SiteTable<'render'>): boolean {
  return new Sites(settings).valuesOf('render').some((globs) => globs.length > 0);
}
