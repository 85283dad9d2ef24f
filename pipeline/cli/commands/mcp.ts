import type { Command } from '../command.ts';
import { search } from './search.ts';

export const mcp: Command = {
  name: 'mcp',
  summary: 'Let an assistant search and read the corpus, as an MCP server on standard input and output',
  groups: [],
  own: { embed: search.own?.embed },
  example: 'corpusmill mcp --corpus /srv/corpus',
  async run({ session }) {
    const { serveMcp } = await import('../../mcp/index.ts');
    await serveMcp({ ...session, emit: session.onEvent, embed: session.options.embed as string | undefined });
    return { result: { stopped: true }, lines: [] };
  },
};
