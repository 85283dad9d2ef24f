// The licences that go with bundled code.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A package without a licence file is credited by what its manifest states. */
function statedLicence(folder) {
  const { license, author, homepage, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  if (!license) throw new Error(`${folder} has no licence to go with its code.`);
  const credits = [author?.name ?? author, homepage ?? repository?.url ?? repository];
  return `${[`Licence: ${license}`, ...credits.filter(Boolean)].join('\n')}\n`;
}

/** The folder of the package that holds a file, if any does. A copy without a manifest counts as part of its host. */
function packageOf(path) {
  const [folder, outer] = /^(.*)node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [];
  if (!folder) return [];
  return existsSync(join(folder, 'package.json')) ? folder : packageOf(outer);
}

/** cld3-asm's own licence covers only its wrapper. */
const EMBEDDED = {
  'cld3-asm':
    'It holds CLD3 and its model, Copyright 2016 The CLD3 Authors, under the Apache License 2.0, whose text is given for pdfjs-dist.\n',
};

/** The licence and any notice of each package that one of these files belongs to. */
export function licencesOf(paths) {
  const folders = paths.flatMap((path) => packageOf(path.replaceAll('\\', '/')));
  const licences = [...new Set(folders)].map((folder) => {
    const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice|copying)/i.test(file));
    const texts = files.map((file) => readFileSync(join(folder, file), 'utf8'));
    const name = folder.replace(/.*node_modules\//, '');
    return `${name}\n${EMBEDDED[name] ?? ''}${texts.join('\n') || statedLicence(folder)}`;
  });
  return [...new Set(licences)].sort();
}
