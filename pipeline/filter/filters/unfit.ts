import { defineFilter } from '../filter.ts';

export const unfit = defineFilter({
  name: 'unfit',
  drops: 'extraction found unreadable, a wall, a soft 404 or marked `noindex`',
  options: {},
  prepare() {
    return ({ rejection }) => (rejection ? { reason: rejection.reason, drop: rejection.detail } : undefined);
  },
});
