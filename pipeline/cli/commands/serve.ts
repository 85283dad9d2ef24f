import { layoutOf } from '../../corpus/files/layout.ts';
import type { Command } from '../command.ts';
import { ownNumber, ownText } from '../flags.ts';

const [HOST, PORT] = ['127.0.0.1', 8080];

export const serve: Command = {
  name: 'serve',
  summary: 'Give pages as Markdown over HTTP. POST /v1/crawl needs the key that is in CORPUSMILL_API_KEY',
  groups: ['network', 'render', 'size', 'extract'],
  flags: {
    host: { placeholder: 'ADDRESS', help: 'The address to listen on', default: HOST },
    port: { placeholder: 'N', help: 'The port to listen on; 0 is any free one', default: String(PORT) },
  },
  example: 'CORPUSMILL_API_KEY=$(cat key.txt) corpusmill serve --port 8080 --corpus /srv/corpus',
  async run({ flags, session }) {
    const isPort = (port: number): boolean => Number.isInteger(port) && port >= 0 && port < 2 ** 16;
    const port = ownNumber(flags, 'port', 'a whole number from 0 to 65535', isPort) ?? PORT;
    const { optionsOver } = await import('../../read/corpus-options.ts');
    const service = {
      options: optionsOver(session.corpus, session.options, session.unset),
      archive: layoutOf(session.corpus).archive,
      apiKey: process.env.CORPUSMILL_API_KEY,
      notice: (message: string) => session.onEvent({ type: 'notice', message }),
    };
    await (await import('../../serve/index.ts')).serve(service, ownText(flags, 'host') ?? HOST, port, session.signal);
    return { result: { stopped: true }, lines: ['Stopped.'] };
  },
};
