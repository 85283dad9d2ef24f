// What types.ts says, for checking at run time: most plug-ins are plain JavaScript.
import * as z from 'zod';

const name = z.string().regex(/^[\w@/-]{1,64}$/, 'expected a name of letters, digits and hyphens');
const callable = z.custom((value) => typeof value === 'function', 'expected a function');
const lowerCase = z.string().trim().toLowerCase();

const format = z
  .object({
    name,
    extensions: z
      .array(
        lowerCase
          .regex(/^\*?\.?[^\s*./?][^\s*/?]*$/, 'expected an extension such as .srt')
          .transform((typed) => typed.replace(/^\*?\.?/, '.')),
      )
      .default([]),
    mediaTypes: z.array(lowerCase.regex(/^[\w.+-]+\/[\w.+-]+$/, 'expected a media type such as text/vtt')).default([]),
    read: callable,
  })
  .refine((own) => own.extensions.length + own.mediaTypes.length > 0, 'expected extensions or mediaTypes');

const filter = z
  .object({
    name,
    judge: callable.optional(),
    judgeBatch: callable.optional(),
    batchSize: z.number().int().min(1).max(1024).optional(),
  })
  .refine((own) => own.judge || own.judgeBatch, { path: ['judge'], error: 'expected a function, or judgeBatch' })
  .refine((own) => own.judgeBatch || !own.batchSize, { path: ['batchSize'], error: 'expected judgeBatch beside it' });

export const pluginSchema = z
  .object(
    {
      name,
      version: z.union([z.string(), z.number()]).transform(String).default(''),
      formats: z.array(format).default([]),
      transforms: z.array(z.object({ name, apply: callable })).default([]),
      filters: z.array(filter).default([]),
    },
    'expected an object with a name, and formats, transforms or filters',
  )
  .refine(
    (own) => own.formats.length + own.transforms.length + own.filters.length > 0,
    'expected formats, transforms or filters',
  );

const stated = z.string().nullish();

export const contentSchema = z
  .object({
    markdown: z.string().optional(),
    html: z.string().optional(),
    text: z.string().optional(),
    title: stated,
    author: stated,
    published: z.iso.date('expected YYYY-MM-DD').nullish(),
    description: stated,
  })
  .refine(({ markdown, html, text }) => (markdown ?? html ?? text) !== undefined, 'expected markdown, html or text');

/** Strict, because no other field can be edited. */
export const editSchema = z.strictObject({ text: z.string().optional(), markdown: z.string().optional() });

/** Strict, because a mistyped `drop` would keep every document. */
export const judgementSchema = z.strictObject({
  drop: z
    .union([z.string(), z.boolean()], 'expected the reason in words')
    .nullish()
    .transform((drop) => (drop === true ? 'no reason given' : drop || undefined)),
  scores: z.record(z.string(), z.number()).optional(),
});
