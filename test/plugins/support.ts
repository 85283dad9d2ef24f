import { prose } from '../support/text.ts';

/** Subtitles that say `prose(name)`. */
export const subtitles = (name) => `1\n00:00:01,000 --> 00:00:04,000\n${prose(name)}\n`;

export const FORMAT = `{
  name: 'subtitles', extensions: ['.cues'], mediaTypes: ['application/x-cues'],
  async read(bytes, { url }) {
    const text = new TextDecoder().decode(bytes);
    if (!text.includes('-->')) throw new Error('no cue in ' + text.slice(0, 20));
    return { title: url.split('/').at(-1), markdown: text.replace(/^\\d.*\\n/gm, '') };
  },
}`;

/** Drops the texts that have a word, and scores the others. */
export const filterOf = (word) => `{
  name: 'words',
  judge: ({ text }) => (text.includes('${word}') ? { drop: 'it says ${word}' } : { scores: { length: text.length } }),
}`;

export const pluginOf = ({ name = 'acme', formats = [], filters = [] }) =>
  `export default { name: '${name}', version: '1', formats: [${formats}], filters: [${filters}] };`;
