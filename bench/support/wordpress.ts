// A real WordPress on loopback, from Debian's packages, with a database in a folder of its own.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { freePort } from '../../scripts/postgres.ts';
import { POSTS } from './wordpress-posts.ts';

/** A block theme and a classic one. */
export const WORDPRESS_THEMES = ['twentytwentythree', 'twentytwentyone'];
export const WORDPRESS_PACKAGES = [
  'wordpress',
  ...WORDPRESS_THEMES.map((theme) => `wordpress-theme-${theme}`),
  'php-cli',
  'php-mysql',
  'mariadb-server',
];
/** The element with a post's text, in both themes. A post's headline is its `title`, and no part of its text. */
export const WORDPRESS_CONTENT = '.entry-content';

const SOURCE = '/usr/share/wordpress';
const THEMES = '/var/lib/wordpress/wp-content/themes';
const DATABASE_SERVER = '/usr/sbin/mariadbd';
const INSTALLER = fileURLToPath(new URL('wordpress-install.php', import.meta.url));

export interface WordPress {
  /** Without a closing slash. */
  origin: string;
  /** Of the posts, in the order of `POSTS`. Each starts with a slash. */
  paths: string[];
  stop(): Promise<void>;
}

const run = promisify(execFile);

async function until(name: string, isUp: () => boolean | Promise<boolean>): Promise<void> {
  for (let tries = 0; !(await isUp()); tries++) {
    if (tries === 600) throw new Error(`${name} did not start.`);
    await setTimeout(100);
  }
}

function configOf(origin: string, socket: string, theme: string): string {
  const constants = {
    DB_NAME: 'blog',
    DB_USER: 'root',
    DB_PASSWORD: '',
    DB_HOST: `localhost:${socket}`,
    DB_CHARSET: 'utf8mb4',
    WP_HOME: origin,
    WP_SITEURL: origin,
    WP_DEFAULT_THEME: theme,
    WP_HTTP_BLOCK_EXTERNAL: true,
    DISABLE_WP_CRON: true,
  };
  const lines = Object.entries(constants).map(([name, value]) => `define('${name}', ${JSON.stringify(value)});`);
  return ['<?php', ...lines, "$table_prefix = 'wp_';", "require_once ABSPATH . 'wp-settings.php';"].join('\n');
}

export async function startWordPress(theme = WORDPRESS_THEMES[0]): Promise<WordPress> {
  if (![SOURCE, join(THEMES, theme), DATABASE_SERVER, '/usr/bin/php'].every(existsSync))
    throw new Error(`First run: apt-get install ${WORDPRESS_PACKAGES.join(' ')}`);
  const folder = mkdtempSync(join(tmpdir(), 'wordpress-'));
  const [site, socket] = [join(folder, 'site'), join(folder, 'socket')];
  const servers: ChildProcess[] = [];
  const stop = async (): Promise<void> => {
    const running = servers.filter((server) => server.kill());
    await Promise.all(running.map((server) => once(server, 'exit')));
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    const database = ['--no-defaults', `--datadir=${join(folder, 'data')}`, `--user=${userInfo().username}`];
    await run('mariadb-install-db', [...database, '--auth-root-authentication-method=normal', '--skip-test-db']);
    servers.push(spawn(DATABASE_SERVER, [...database, `--socket=${socket}`, '--skip-networking'], { stdio: 'ignore' }));
    await until('MariaDB', () => existsSync(socket));
    await run('mariadb', ['--no-defaults', `--socket=${socket}`, '--user=root', '--execute=create database blog']);

    const address = `127.0.0.1:${await freePort()}`;
    const origin = `http://${address}`;
    // Debian links some libraries in, and those that are not installed lead nowhere.
    cpSync(SOURCE, site, { recursive: true, dereference: true, filter: (path) => existsSync(path) });
    cpSync(join(THEMES, theme), join(site, 'wp-content/themes', theme), { recursive: true, dereference: true });
    writeFileSync(join(site, 'wp-config.php'), configOf(origin, socket, theme));
    writeFileSync(join(folder, 'posts.json'), JSON.stringify(POSTS));
    const { stdout } = await run('php', [INSTALLER, site, join(folder, 'posts.json')]);

    servers.push(spawn('php', ['-d', 'opcache.enable_cli=1', '-S', address, '-t', site], { stdio: 'ignore' }));
    await until('PHP', () => fetch(origin, { method: 'HEAD' }).then(Boolean, () => false));
    return { origin, paths: JSON.parse(stdout), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
