// The types of value that single options take, such as an address range. The general ones are in types.ts.

import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import ipaddr from 'ipaddr.js';
import * as z from 'zod';
import { parseColumn, ROW_FIELDS } from '../rows/columns.ts';
import { isSelector, parseHeader } from './site-values.ts';
import { list, number, path, repeated, text } from './types.ts';

const asUrl = (value: string): string => (value.includes('://') ? value : `https://${value}`);

const isWebAddress = (value: string): boolean => /^https?:\/\//i.test(value) && URL.canParse(value);

export const range = text(
  'an address range such as 127.0.0.0/8',
  (value) => ipaddr.isValidCIDR(value) || z.ipv4().or(z.ipv6()).safeParse(value).success,
);
export const header = text('the form "[HOST=]Name: value"', (value) => parseHeader(value) !== null);
export const proxy = text('a URL such as http://proxy.example:3128', isWebAddress);
export const selector = text('a CSS selector', (value) => isSelector(value) && !/^[^[]*=/.test(value));
export const selectors = repeated(text('a CSS selector, alone or as HOST=CSS', isSelector));
export const database = text('a URL such as postgres://user@db.example/corpus', (value) =>
  /^postgres(ql)?:\/\//i.test(value),
);
const host = text('a hostname such as example.com', (value) => URL.canParse(asUrl(value)));
export const hostname = { ...host, schema: host.schema.transform((value) => new URL(asUrl(value)).hostname) };
export const seconds = number('a number of seconds above 0, a day at most', z.number().positive().max(86_400));

const ocrList = list(
  text("one of Tesseract's languages, such as eng", (value) => /^(?:script\/)?[a-z]\w*$/i.test(value)),
);
/** Tesseract's own spelling is eng+deu. Only the names of scripts have capitals. */
const asOcrNames = (value: unknown): unknown =>
  typeof value === 'string'
    ? value.replaceAll('+', ',').replace(/(?<![\w/])\w+/g, (name) => name.toLowerCase())
    : value;
export const ocrLanguages = {
  ...ocrList,
  schema: z.preprocess((value) => [value].flat().map(asOcrNames), ocrList.schema),
};

const asEncoding = (value: string): string =>
  /^(o200k|cl100k)_base$/i.test(value.trim()) ? value.trim().toLowerCase() : value;
export const tokenizer = {
  ...path,
  expected: 'o200k_base, cl100k_base or the path of a tokenizer.json',
  schema: path.schema.transform(asEncoding),
};

/** The Encoding Standard does not decode what it calls `replacement`. Any file in ISO-2022-JP passes for UTF-8. */
const label = text(
  'the label of an encoding, such as windows-1252, gbk or shift_jis (not iso-2022-jp)',
  (value) => !['replacement', 'iso-2022-jp'].includes(normalizeEncoding(value) ?? 'replacement'),
);
export const encoding = { ...label, schema: label.schema.transform((value) => normalizeEncoding(value) as string) };

export const column = text(`the form FIELD=PATH[,PATH], with one of the fields ${ROW_FIELDS.join(', ')}`, (value) =>
  Boolean(parseColumn(value)),
);

export const endpoint = text('a URL such as http://localhost:11434/v1', isWebAddress);
export const table = text('a name such as chunks or docs.chunks', (value) =>
  /^([a-z_]\w{0,62}\.)?[a-z_]\w{0,62}$/i.test(value),
);

export const port = number('a whole number from 0 to 65535', z.number().int().min(0).max(65_535));
