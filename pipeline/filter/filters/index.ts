import { excluded } from './excluded.ts';
import { language } from './language.ts';
import { license } from './license.ts';
import { quality } from './quality.ts';
import { tooShort } from './too-short.ts';
import { unfit } from './unfit.ts';

/** In the order in which they are asked. The first that drops a page gives the reason. Plug-ins' filters come after. */
export const FILTERS = [excluded, unfit, tooShort, language, license, quality];
