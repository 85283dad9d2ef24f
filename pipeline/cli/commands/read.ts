import type { Shortfall } from '../../corpus/records/coverage.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import type { Command } from '../command.ts';
import { shortfallText } from '../shortfall.ts';
import { printableJson } from '../terminal.ts';

export const read: Command = {
  name: 'read',
  summary: 'Print one page or file as Markdown, or with --chunk its chunks as JSONL',
  operands: { name: 'URL|FILE', least: 1, most: 1 },
  groups: ['read', 'config', 'network', 'render', 'size', 'extract', 'chunks', 'plugins'],
  own: {
    encoding: { help: 'The encoding of a text file that would be refused without it' },
    corpus: { help: "Use this corpus's archive and stored options; without it nothing is kept", default: null },
  },
  example: 'corpusmill read https://example.com/docs/install > install.md',
  async run({ operands: [typed], flags, session }) {
    const { readOne } = await import('../../read/index.ts');
    const notice: Notify = (code, message) => session.onEvent({ type: 'notice', code, message });
    const result = await readOne(typed, {
      ...session,
      corpus: flags.corpus,
      maxAge: flags.maxAge ?? undefined,
      notice,
    });
    if ('error' in result)
      return {
        result,
        lines: [],
        problems: [{ code: 'page-unread', message: `${result.error.message} [${result.error.reason}]` }],
      };
    const { partial_cause: cause, suggested_select: select } = result.metadata;
    if (result.metadata.needs_javascript)
      notice(
        'needs-render',
        `The page looks as if it needs JavaScript. ${session.options.render ? "--render '**' insists on a browser" : '--render auto loads it in a browser'}.`,
      );
    else if (cause) notice('partial-page', `The page is partial: ${shortfallText({ cause, select } as Shortfall)}.`);
    if (result.metadata.unread_pages)
      notice('needs-ocr', 'The text of its scanned pages is missing. --ocr LIST reads it.');
    if (result.metadata.jumbled) notice('jumbled-page', 'A formula or a chart in it came out in fragments.');
    if (result.metadata.content_type === 'text/csv')
      notice('read-as-table', 'The file is read as one table. ingest --column text=NAME makes a document of each row.');
    const optOuts = [...result.metadata.opt_outs, ...(result.metadata.noindex ? ['noindex'] : [])];
    if (optOuts.length > 0) notice('opt-outs', `The page opts out: ${optOuts.join(', ')}.`);
    // A corpus's stored --chunk does not change what a plain read prints.
    if (result.chunks && session.options.chunk !== undefined)
      return { result, lines: result.chunks.map(printableJson) };
    // Right-to-left pages are full of these invisible marks, which would be printed as U+FFFD.
    return { result, lines: [result.markdown.replace(/[\u202a-\u202e\u2066-\u2069]/g, '')] };
  },
};
