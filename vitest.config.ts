import { defineConfig } from 'vitest/config';

const patience = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'core', include: ['test/**/*.test.ts'], exclude: ['test/services/**'], ...patience } },
      { test: { name: 'services', include: ['test/services/**/*.test.ts'], ...patience } },
    ],
  },
});
