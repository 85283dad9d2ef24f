// A throwaway PostgreSQL, for tests and benchmarks.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

export const PASSWORD = 'throwaway-secret';

export interface Postgres {
  /** Of a new, empty database. */
  createDatabase(): Promise<string>;
  /** `immediate` is a crash, from which the server recovers when it starts. */
  restart(mode: 'fast' | 'immediate'): Promise<void>;
  stop(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** The folder of the server's programs. Debian 12 has no pgvector, so `.ci/run` installs a second PostgreSQL for it. */
function findPrograms(pgvector: boolean): string {
  const ask = (program: string, flag: string): string => execFileSync(program, [flag], { encoding: 'utf8' }).trim();
  if (!pgvector) return ask('pg_config', '--bindir');
  const folder = process.env.CORPUSMILL_PGVECTOR || '/opt/corpusmill-pgvector';
  const config = join(folder, 'bin/pg_config');
  if (existsSync(config)) return ask(config, '--bindir');
  if (existsSync(join(ask('pg_config', '--sharedir'), 'extension/vector.control'))) return ask('pg_config', '--bindir');
  throw new Error(
    `No PostgreSQL has pgvector. Run: micromamba create -y -p ${folder} -c conda-forge postgresql pgvector`,
  );
}

/** `clients` is the range of addresses that may log in. */
export async function startPostgres({
  address = '127.0.0.1',
  clients = '127.0.0.1/32',
  pgvector = false,
} = {}): Promise<Postgres> {
  const programs = findPrograms(pgvector);
  const folder = mkdtempSync(join(tmpdir(), 'corpusmill-postgres-'));
  // The server refuses to run as root.
  const idOf = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : null;
  if (user) chownSync(folder, user.uid, user.gid);
  const env = {
    ...process.env,
    PGDATA: join(folder, 'data'),
    PGHOST: address,
    PGPORT: String(await freePort()),
    PGUSER: 'mill',
    PGPASSWORD: PASSWORD,
  };
  const run = async (program: string, ...words: string[]): Promise<void> =>
    void (await promisify(execFile)(join(programs, program), words, { ...user, cwd: folder, env }));

  writeFileSync(join(folder, 'password'), PASSWORD);
  await run(
    'initdb',
    '--username=mill',
    '--pwfile=password',
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--no-locale',
    '--no-sync',
  );
  appendFileSync(join(env.PGDATA, 'pg_hba.conf'), `host all all ${clients} scram-sha-256\n`);
  await run('pg_ctl', 'start', '--log=log', '-o', `-c listen_addresses=${address} -c unix_socket_directories=''`);
  let databases = 0;
  return {
    async createDatabase() {
      const name = `mill${++databases}`;
      await run('createdb', name);
      return `postgres://mill:${PASSWORD}@${address}:${env.PGPORT}/${name}`;
    },
    restart: (mode) => run('pg_ctl', 'restart', '--log=log', `--mode=${mode}`),
    async stop() {
      await run('pg_ctl', 'stop', '--mode=immediate');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
