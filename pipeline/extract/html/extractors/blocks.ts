import type { Extractor } from './extractor.ts';

export const blocks = {
  name: 'blocks',
  keeps: 'What a learned model takes for content',
  choose: async (page) => (await import('../blocks/index.ts')).chooseByModel(page),
} satisfies Extractor;
