import type { FormatTraits } from '../../formats/format.ts';
import { FORMATS } from '../../formats/index.ts';
import type { ContainerReader } from './item.ts';

/** A kind of file that holds many documents. It may be gzipped, with `.gz` after its extension. */
interface Container {
  extensions: string[];
  load(): Promise<ContainerReader>;
}

export const CONTAINERS: Container[] = [
  { extensions: ['.warc', '.wet'], load: async () => (await import('./warc.ts')).readWarcFile },
  { extensions: ['.jsonl', '.ndjson'], load: async () => (await import('./jsonl.ts')).readJsonl },
];

/** The files that `ingest` reads, in words: ".html, .pdf or .warc[.gz]". */
export function readableFiles(formats: readonly FormatTraits[] = FORMATS): string {
  const names = [
    ...new Set(formats.flatMap(({ extensions }) => extensions.slice(0, 1))),
    ...CONTAINERS.map(({ extensions }) => `${extensions[0]}[.gz]`),
  ];
  return `${names.slice(0, -1).join(', ')} or ${names.at(-1)}`;
}
