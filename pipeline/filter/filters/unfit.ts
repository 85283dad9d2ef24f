import type { Filter } from '../filter.ts';

export const unfit: Filter = {
  name: 'unfit',
  drops: 'extraction found unreadable, a wall, a soft 404 or marked `noindex`',
  prepare() {
    return ({ rejection }) => (rejection ? { reason: rejection.reason, drop: rejection.detail } : undefined);
  },
};
