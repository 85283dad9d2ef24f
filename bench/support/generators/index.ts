import type { Site } from '../site.ts';
import { redoc, swaggerUi } from './api-references.ts';
import { BLOGS } from './blogs.ts';
import { docsify } from './docsify.ts';
import { STATIC_SITES } from './static-sites.ts';

/** The sites that are built on first use. One that is a running server starts it in `open`, and ends it in `close`. */
export const GENERATED: Site[] = [docsify, swaggerUi, redoc, ...STATIC_SITES, ...BLOGS];
