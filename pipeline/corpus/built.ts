import { createRequire } from 'node:module';

/** The path of a file in `dist/`, whether the caller is a source file, a compiled one or part of a bundle. */
export function builtFile(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}`);
}
