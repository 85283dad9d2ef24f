import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSqliteState } from '../../pipeline/crawl/state/sqlite.ts';
import { workspace } from '../support/corpus.ts';

test('once closed, state.db alone holds the whole state', async () => {
  const { folder } = workspace();
  const state = await openSqliteState(join(folder, 'state.db'), 'write');
  await state.setMeta('run', '7');
  await state.close();
  copyFileSync(join(folder, 'state.db'), join(folder, 'copy.db'));
  const copy = await openSqliteState(join(folder, 'copy.db'), 'read');
  expect(await copy.runNumber()).toBe(7);
  await copy.close();
});
