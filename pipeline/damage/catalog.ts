import { existsSync, statSync } from 'node:fs';
import { type Damage, type Inspection, isTouched } from './damage.ts';
import { matchesCheckpoint } from './derived.ts';
import { isDatabase } from './state.ts';
/** A run notes the catalog's checksum as it ends. After a kill there is none, and SQLite's own check must do. */
export function catalogDamage(inspection: Inspection): Damage | null {
  const path = inspection.layout.catalog;
  if (!isTouched(inspection, path)) return null;
  const hasWal = (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0) > 0;
  // To SQLite, an empty file is an empty database.
  const wasEmptied = statSync(path).size === 0 && existsSync(inspection.layout.manifest);
  if ((hasWal ? null : matchesCheckpoint(inspection, path)) ?? (!wasEmptied && isDatabase(path))) return null;
  return {
    path,
    problem: 'is cut short or altered',
    remedy: 'Restore it from a backup. Or run corpusmill export, which builds it again from raw/ and the change files.',
    async mend({ catalog }) {
      catalog.remove();
      return 'It is built again, from raw/ and the change files.';
    },
  };
}
