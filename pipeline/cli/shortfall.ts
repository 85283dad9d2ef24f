import type { Shortfall } from '../corpus/records/coverage.ts';
import { shellWord } from '../export/report/page/commands.ts';

/** Why a page is flagged `partial`, and what would help. */
export function shortfallText(shortfall: Shortfall): string {
  switch (shortfall.cause) {
    case 'extraction':
      return `the extractor may have left out much of its text. --select ${shellWord(shortfall.select)} brings it in`;
    case 'attachments':
      return 'its attachments were not read. ingest reads them, from a copy on disk';
    case 'include':
      return 'it takes text from other files, which are not read into it';
    case 'scripts':
      return 'it seems to need JavaScript. --render auto loads it in a browser';
    case 'rendering':
      return 'its rendering met a limit, a refused press, a pager or a failed request';
    case 'file':
      return `${shortfall.words ? `about ${shortfall.words} of the words and numbers` : 'some of the text'} in the file did not come out. A copy in another format may read whole`;
    case 'earlier':
      return 'it had the flag in an earlier export';
  }
}
