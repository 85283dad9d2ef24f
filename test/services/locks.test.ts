import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { layoutOf } from '../../pipeline/corpus/files/layout.ts';
import { connect } from '../../pipeline/engine/cluster/connection.ts';
import { Locks } from '../../pipeline/engine/cluster/locks.ts';
import { usePostgres } from '../support/cluster.ts';

const postgres = usePostgres();
const layout = layoutOf('corpus');

/** A way to the database that can drop its clients without telling the server, as a firewall does. */
async function relayTo(url) {
  const address = new URL(url);
  const port = Number(address.port);
  const [clients, servers] = [[], []];
  const relay = createServer((client) => {
    const server = createConnection(port, '127.0.0.1');
    clients.push(client.on('error', () => {}));
    servers.push(server.on('error', () => {}));
    client.pipe(server).pipe(client);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => {
    for (const socket of [...clients, ...servers]) socket.destroy();
    relay.close();
  });
  address.port = relay.address().port;
  return { url: address.href, dropClient: () => clients[0].unpipe().destroy() };
}

test('a command takes its lock back from its own dead session, and keeps others out again', async () => {
  const url = await postgres.createDatabase();
  const relay = await relayTo(url);
  const [locks, rival] = [new Locks(await connect(relay.url)), new Locks(await connect(url))];
  onTestFinished(() => Promise.all([locks.close(), rival.close()]));
  await locks.lockCorpus(layout, 'id');

  await new Promise((resolve, reject) => {
    locks.keep(relay.url, layout, 'id', (regain) => regain().then(resolve), reject);
    relay.dropClient();
  });
  await expect(rival.lockCorpus(layout, 'id')).rejects.toThrow('Another run holds');
});
