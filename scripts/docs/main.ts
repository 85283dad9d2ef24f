// `npm run docs`
import { writeFileSync } from 'node:fs';
import { generatedDocs } from './index.ts';

for (const [path, text] of generatedDocs()) writeFileSync(path, text);
