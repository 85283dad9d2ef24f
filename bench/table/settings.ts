import { resolve } from 'node:path';
import { parseArgs } from 'node:util';

export const USAGE = `Usage: npm run bench -- [ROW|GROUP|GLOB…] [--data FOLDER] [--small] [--scale FACTOR] [--list]
       npm run bench -- RUN [ARGUMENTS…]`;

export function refuse(message: string): never {
  console.error(`${message}\n${USAGE}`);
  process.exit(2);
}

function parse() {
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        data: { type: 'string' },
        small: { type: 'boolean', default: false },
        scale: { type: 'string', default: '1' },
        list: { type: 'boolean', default: false },
      },
    });
  } catch (error) {
    return refuse((error as Error).message);
  }
}

const { values, positionals } = parse();
if (!(Number(values.scale) > 0)) refuse('--scale needs a number above 0.');

export const settings = {
  names: positionals,
  /** The folder of the labelled sets. npm starts a script in the project, wherever it was called. */
  data: values.data && resolve(process.env.INIT_CWD ?? '.', values.data),
  small: values.small,
  scale: Number(values.scale),
  list: values.list,
};
