import { layoutOf } from '../../corpus/files/layout.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import { OPTIONS } from '../../options/declarations.ts';
import type { Command } from '../command.ts';
import { search } from './search.ts';

export const serve: Command = {
  name: 'serve',
  summary: 'Give pages as Markdown, and search the corpus, over HTTP. Both need the key that is in CORPUSMILL_API_KEY',
  own: { embed: search.own?.embed },
  groups: ['serve', 'config', 'network', 'render', 'size', 'extract', 'chunks', 'plugins'],
  example: 'CORPUSMILL_API_KEY=$(cat key.txt) corpusmill serve --port 8080 --corpus /srv/corpus',
  async run({ flags: { host = OPTIONS.host.default, port = OPTIONS.port.default }, session }) {
    const { readerSettings } = await import('../../read/settings.ts');
    const notice: Notify = (code, message) => session.onEvent({ type: 'notice', code, message });
    const { embed, ...options } = session.options;
    const service = {
      options: await readerSettings({ ...session, options, notice }),
      search: {
        ...session,
        signal: new AbortController().signal,
        emit: session.onEvent,
        embed: embed as string | undefined,
      },
      archive: layoutOf(session.corpus).archive,
      apiKey: process.env.CORPUSMILL_API_KEY,
      notice,
      onRequest: session.onEvent,
    };
    await (await import('../../serve/index.ts')).serve(service, host, port, session.signal);
    return { result: { stopped: true }, lines: ['Stopped.'] };
  },
};
