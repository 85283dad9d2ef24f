import { BLANK_DOCUMENT, COLUMNS, type Document, sha256 } from '../corpus/records/document.ts';
import type { FieldType } from '../corpus/records/fields.ts';
import { isObject, unpacked } from './columns.ts';
import { members, objectOf } from './json-source.ts';
import type { Row } from './row.ts';

const FIELD_NAMES: string[] = COLUMNS.map(([name]) => name);
/** An export has both of these or, from an earlier release, neither. One alone is a column that was added. */
const EARLIER_NAMES = FIELD_NAMES.filter((name) => name !== 'source' && name !== 'split');

function isOfType(value: unknown, type: FieldType): boolean {
  if (value === null || value === undefined) return type.startsWith('optional');
  if (type === 'strings') return Array.isArray(value) && value.every((item) => typeof item === 'string');
  if (type.endsWith('string')) return typeof value === 'string';
  return typeof value === 'number' && (type.endsWith('number') || value === (value | 0));
}

/** The Document that a row of one of our exports is, unless its text was edited since. Added columns join `extra`. */
export function exportedDocument({ json, values, columns }: Row): Document | null {
  const names = 'source' in values && 'split' in values ? FIELD_NAMES : EARLIER_NAMES;
  const isWhole =
    'warc_record_id' in values &&
    COLUMNS.every(([name, type]) => !names.includes(name) || isOfType(values[name], type));
  if (!isWhole || Object.keys(columns).length > 0 || sha256(values.text as string) !== values.content_hash) return null;
  const fields = names.flatMap((name) => (name in values ? [[name, values[name]]] : []));
  const document: Document = { ...BLANK_DOCUMENT, ...Object.fromEntries(fields) };
  if (document.extra !== null && !isObject(unpacked(document.extra))) return null;
  if (fields.length === Object.keys(values).length) return document;
  return { ...document, extra: objectOf(new Map([...members(document.extra ?? '{}'), ...members(json, names)])) };
}
