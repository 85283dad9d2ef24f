// anydoc reads the deleted text of tracked changes in RTF as if it stood, raised digits as if they were on the line, and
// the signs of symbol fonts as letters.

import { inSymbolFont, isSymbolFont } from '../../symbols.ts';
import { checkbox, type Mark, marked } from '../marks.ts';

/** A run of text with its escaped characters, a control word with its number, or one other sign. */
const TOKEN =
  /((?:\\u-?\d+ ?|\\'..|\\[\\{}~_-]|\\(?:e[nm]dash|[lr](?:dbl)?quote|bullet|tab|line)(?![a-z]) ?|[^\\{}]){1,4000})|\\([a-z]+)(-?\d*) ?|\\?./gs;
/** These groups hold no text of the document. */
const DATA = /^(?:fldinst|pict|objdata|datafield|fonttbl|stylesheet|listtable|bkmkstart|bkmkend|listtext|pntext|pn)$/;

/** The text of these is left out on purpose, as is that of most groups which a reader may skip. */
const ASIDE =
  /^(?:(?:header|footer)[lrf]?|info|colortbl|shprslt|sp|nonshppict|nonesttables|xe|tc|txe|rxe|upr|a?ftn(?:sep|sepc|cn)|template|revtbl|filetbl)$/;
/** An escaped character, with the one after it, which may be its fallback or its second byte. */
const ESCAPE = /(?:\\u-?\d+ ?|\\'..|[\x80-\xff])[^\\\x80-\xff]?|\\[a-z]+|\\./gs;
/** A field, up to its result. */
const FIELD = /\{\s*\\field(?![a-z])(?=((?:(?!\\field|\\fldrslt).){0,5000}))/gs;

interface State {
  isAside?: boolean;
  isDeleted?: boolean;
  isHidden?: boolean;
  isData?: boolean;
  mark?: Mark;
  /** The text is moved up or down at its full size, which also lines whole sentences up with a picture. */
  isMoved?: boolean;
  /** Its name, if it is a symbol font. */
  font?: string;
}

function after(state: State, word: string, isOn: boolean): State {
  if (word === 'plain' || word === 'footnote') return { isData: state.isData, isAside: state.isAside };
  if (ASIDE.test(word)) return { ...state, isAside: true };
  if (word === 'deleted') return { ...state, isDeleted: isOn };
  if (word === 'v') return { ...state, isHidden: isOn };
  if (word === 'super' || word === 'up') return { ...state, mark: isOn ? 'raised' : undefined, isMoved: word === 'up' };
  if (word === 'sub' || word === 'dn') return { ...state, mark: isOn ? 'lowered' : undefined, isMoved: word === 'dn' };
  if (word === 'nosupersub') return { ...state, mark: undefined };
  return DATA.test(word) ? { ...state, isData: true } : state;
}

const escaped = (text: string): string =>
  text.replace(/[^\0-\xFF]/g, (sign) => `{\\uc0\\u${(sign.charCodeAt(0) << 16) >> 16} }`);

/** A run in a symbol font, whose characters are bytes or private-use ones, as its signs. */
function signsOf(run: string, font: string): string {
  const stored = run.replace(/\\u(-?\d+) ?(?:\\'..|\?)?|\\'(..)|[\r\n]/g, (_, number, hex) =>
    number || hex ? String.fromCharCode(number ? Number(number) : Number.parseInt(hex, 16)) : '',
  );
  // Any that Latin-1 has must not be read in the font's code page.
  return [...inSymbolFont(stored.replace(/\\[a-z]+ ?/g, ' '), font)]
    .map((sign) => (/[\w ]/.test(sign) ? sign : `{\\uc0\\u${sign.charCodeAt(0)} }`))
    .join('');
}

/** Puts a checkbox before a field that is one. The result 25 stands for its default. */
function withCheckbox(start: string, field: string): string {
  if (!field.includes('FORMCHECKBOX') || !field.includes('\\formfield')) return start;
  const [result = '25', preset] = [/\\ffres(\d+)/, /\\ffdefres(\d+)/].map((word) => word.exec(field)?.[1]);
  return escaped(checkbox((result === '25' ? preset : result) === '1')) + start;
}

/** `held` has the digits and the plain Latin letters of the text that should come out. */
export function mendRtf(bytes: Buffer): { mended: Buffer; held: string } {
  const source = bytes
    .toString('latin1')
    .replace(FIELD, withCheckbox)
    // anydoc skips a comment, and reads a footnote.
    .replace(/(?<!\\)\{\s*\\\*\s*\\annotation(?![a-z]) ?/g, '{\\footnote Comment: ')
    // LibreOffice gives its headings no level.
    .replace(
      /(\{\\s\d+)(\\[^{};]{0,1000} heading ([1-6]);\})/gi,
      (_, style, rest, level) => `${style}\\outlinelevel${level - 1}${rest}`,
    )
    // Word writes a sign from its table of symbols as a field with no result.
    .replace(
      /\{\\field\s*\{\\\*\\fldinst[^}]{0,200}?SYMBOL (\d+) \\\\f "(\w+)"[^{}]*\}+\s*\{\\fldrslt[^{}]*\}\}/g,
      (_, code, font) => signsOf(`\\u${code}`, font),
    );
  const declared = [...source.matchAll(/\{\\f(\d+)\\[^;]{0,200}?[ }](\w+)(?:\{[^{}]*\})?;/g)];
  const symbolFonts = new Map(
    declared.filter(([, , name]) => isSymbolFont(name)).map(([, number, name]) => [number, name]),
  );
  const outer: State[] = [];
  let state: State = {};
  let binaryEnd = 0;
  const held: string[] = [];
  const mended = source.replace(TOKEN, (token, text, word, number, at) => {
    if (at < binaryEnd) return token;
    // A reader skips a group whose name it does not know.
    if (word === 'footnote' && state.isDeleted) return '\\*\\deletednote ';
    if (token === '\\*' && !/^\s*\\(?:shpinst|footnote)/.test(source.slice(at + 2, at + 14)))
      state = { ...state, isAside: true };
    if (word === 'par' || word === 'cell') held.push(' ');
    if (token === '{') outer.push(state);
    else if (token === '}') state = outer.pop() ?? {};
    else if (word === 'bin') binaryEnd = at + token.length + Number(number);
    else if (word === 'f') state = { ...state, font: symbolFonts.get(number) };
    else if (word) state = after(state, word, number !== '0');
    if (!text || state.isData) return token;
    if (state.isDeleted || state.isHidden) return '{}';
    if (!state.isAside && !state.font) held.push(text.replace(/[\r\n]/g, '').replace(ESCAPE, ' '));
    const shown = state.font ? signsOf(text, state.font) : text;
    const { length } = text.trim();
    return state.mark && length > 0 && (length < 6 || !state.isMoved) ? escaped(marked(state.mark, shown)) : shown;
  });
  if (outer.length > 0 && !/\}[\s\0]*$/.test(source.slice(-4096))) throw new Error('it is cut off');
  return { mended: Buffer.from(mended, 'latin1'), held: held.join('') };
}
