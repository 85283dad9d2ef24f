// npm run demo [-- CRAWL FLAGS]     serves the demo site and crawls it
// npm run demo -- --serve [FOLDER]  only serves it, or a copy of it, until Ctrl-C
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';
import { type DemoSite, serveDemoSite } from './demo-site.ts';

// Fixed, because the port is part of every URL: a second run must find the same pages.
const DEFAULT_PORT = 8437;
const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

function fail(message: string, status: number): never {
  console.error(message);
  process.exit(status);
}

async function serve(folder?: string): Promise<DemoSite> {
  if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) fail(`${folder} is not a folder.`, 2);
  const port = Number(process.env.DEMO_PORT || DEFAULT_PORT);
  try {
    return await serveDemoSite({ folder, port });
  } catch (error) {
    fail(`Cannot serve the demo site (${(error as Error).message}). Stop the other server, or set DEMO_PORT.`, 1);
  }
}

async function crawl(origin: string, extra: string[]): Promise<number> {
  const corpus = extra.some((arg) => /^--corpus(?:=|$)/.test(arg)) ? [] : ['--corpus', 'demo-corpus'];
  const args = [CLI, 'crawl', `${origin}/`, '--allow-net', '127.0.0.1/32', ...corpus, ...extra];
  const child = spawn(process.execPath, args, { stdio: 'inherit' });
  // The terminal sends Ctrl-C to the crawler too. The site stays up while that finishes its requests.
  process.on('SIGINT', () => {});
  process.on('SIGTERM', () => child.kill());
  const [status, signal] = await once(child, 'exit');
  return status ?? 128 + constants.signals[signal as NodeJS.Signals];
}

const args = process.argv.slice(2);
if (args.includes('--serve')) {
  if (args[0] !== '--serve' || args.length > 2) fail('Usage: npm run demo -- --serve [FOLDER]', 2);
  const { origin } = await serve(args[1]);
  console.log(`Serving the demo site at ${origin}/ until Ctrl-C.`);
} else {
  const site = await serve();
  process.exitCode = await crawl(site.origin, args);
  await site.close();
}
