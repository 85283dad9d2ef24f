// A plug-in that reads Jupyter notebooks, and keeps documents with a leaked credential out of the corpus.
//
//   corpusmill ingest notebooks/ --plugin docs/examples/notebooks.mjs

/** A notebook stores a text as one string or as a list of lines. */
const joined = (text = '') => [text].flat().join('');

/** The fence is longer than any run of backticks in the code. */
function fenced(code, language = '') {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return code.trim() && `${fence}${language}\n${code.trimEnd()}\n${fence}`;
}

/** What a cell printed or returned. Pictures, widgets and warnings are left out. */
function outputText({ output_type: type, name, text, data }) {
  if (type === 'stream') return name === 'stdout' ? joined(text) : '';
  return type === 'execute_result' ? joined(data['text/plain']) : '';
}

function readNotebook(bytes) {
  const { cells, metadata = {}, nbformat } = JSON.parse(new TextDecoder().decode(bytes));
  if (nbformat !== 4) throw new Error('it is no notebook of format 4');
  const language = metadata.language_info?.name ?? metadata.kernelspec?.language;
  const blocks = cells.flatMap(({ cell_type: type, source, outputs = [] }) => {
    if (type === 'markdown') return joined(source).trimEnd();
    return type === 'code' ? [fenced(joined(source), language), fenced(outputs.map(outputText).join(''))] : [];
  });
  // Without a title, the first heading is taken.
  return { title: metadata.title, markdown: blocks.filter(Boolean).join('\n\n') };
}

const CREDENTIALS = {
  'a private key': /-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[\w+/]{40}/,
  'an AWS access key': /\bAKIA(?![A-Z\d]*EXAMPLE)[A-Z\d]{16}\b/,
  'a GitHub token': /\bgh[pousr]_[A-Za-z\d]{36}\b/,
};

/** @type {import('corpusmill').Plugin} */
export default {
  name: 'notebooks',
  version: '1',
  formats: [{ name: 'notebook', extensions: ['.ipynb'], mediaTypes: ['application/x-ipynb+json'], read: readNotebook }],
  filters: [
    {
      name: 'credentials',
      judge({ text }) {
        const found = Object.keys(CREDENTIALS).find((kind) => CREDENTIALS[kind].test(text));
        // The reason is written to dropped.jsonl, so it does not quote the credential.
        return { drop: found && `it holds ${found}` };
      },
    },
  ],
};
