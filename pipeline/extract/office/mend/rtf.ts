// anydoc reads the deleted text of tracked changes in RTF as if it stood, and raised digits as if they were on the line.

import { type Mark, marked } from '../marks.ts';

/** A run of text with its escaped characters, a control word with its number, or one other sign. */
const TOKEN = /((?:\\u-?\d+ ?|\\'..|\\[\\{}~_-]|[^\\{}]){1,4000})|\\([a-z]+)(-?\d*) ?|\\?./gs;
/** These groups hold no text of the document. */
const DATA = /^(?:fldinst|pict|objdata|datafield|stylesheet|listtable|bkmkstart|bkmkend)$/;

interface State {
  isDeleted?: boolean;
  isHidden?: boolean;
  isData?: boolean;
  mark?: Mark;
}

function after(state: State, word: string, isOn: boolean): State {
  if (word === 'plain' || word === 'footnote') return { isData: state.isData };
  if (word === 'deleted') return { ...state, isDeleted: isOn };
  if (word === 'v') return { ...state, isHidden: isOn };
  if (word === 'super' || word === 'up') return { ...state, mark: isOn ? 'raised' : undefined };
  if (word === 'sub' || word === 'dn') return { ...state, mark: isOn ? 'lowered' : undefined };
  if (word === 'nosupersub') return { ...state, mark: undefined };
  return DATA.test(word) ? { ...state, isData: true } : state;
}

const escaped = (text: string): string =>
  text.replace(/[\uFDD0-\uFDD5]/g, (mark) => `{\\uc0\\u${mark.charCodeAt(0) - 65_536} }`);

export function mendRtf(bytes: Buffer): Buffer {
  const outer: State[] = [];
  let state: State = {};
  let binaryEnd = 0;
  const mended = bytes.toString('latin1').replace(TOKEN, (token, text, word, number, at) => {
    if (at < binaryEnd) return token;
    if (token === '{') outer.push(state);
    else if (token === '}') state = outer.pop() ?? {};
    else if (word === 'bin') binaryEnd = at + token.length + Number(number);
    else if (word) state = after(state, word, number !== '0');
    if (!text || state.isData) return token;
    if (state.isDeleted || state.isHidden) return '{}';
    return state.mark && text.trim() !== '' ? escaped(marked(state.mark, text)) : token;
  });
  return Buffer.from(mended, 'latin1');
}
