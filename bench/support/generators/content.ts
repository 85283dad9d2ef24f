// What the generated sites say: pages of this project's manual, and a page of each generator's own features.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The manual is read as it was at this commit, so that an edit of it moves no figure. */
const COMMIT = 'e0b5e90';
const NAMES =
  'tutorial chunks cluster config damage extraction files library logs metadata performance plugins rendering report ' +
  'retrieval serve';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
/** Without its pictures. */
const pageOf = (name: string): string =>
  execFileSync('git', ['show', `${COMMIT}:docs/${name}.md`], { cwd: here('.'), encoding: 'utf8' }).replace(
    /^!\[.*/gm,
    '',
  );

export const PAGES = [...NAMES.split(' '), 'features'];

/**
 * Markdown files by their path under `folder`. `features` names a file in `features/`. The front page links to every
 * other. `adapt` turns a page into the generator's dialect.
 */
export function manualIn(folder: string, features: string, adapt = (page: string) => page): Record<string, string> {
  const links = PAGES.map((name) => `- [${name}](./${name}.${name === 'features' ? features.split('.')[1] : 'md'})`);
  return {
    [`${folder}/index.md`]: adapt(`# Contents\n\n${links.join('\n')}\n`),
    ...Object.fromEntries(NAMES.split(' ').map((name) => [`${folder}/${name}.md`, adapt(pageOf(name))])),
    [`${folder}/features.${features.split('.')[1]}`]: adapt(readFileSync(here(`features/${features}`), 'utf8')),
  };
}
