import { blocks } from './blocks.ts';
import { readability } from './readability.ts';
import { rules } from './rules.ts';

/** In the order of the default chain. */
export const EXTRACTORS = [blocks, readability, rules];
