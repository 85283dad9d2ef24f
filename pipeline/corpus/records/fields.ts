/** The column types of the export, and what each is in JavaScript. */
export interface FieldTypes {
  string: string;
  'optional string': string | null;
  integer: number;
  'optional integer': number | null;
  'optional number': number | null;
  strings: string[];
}

export type FieldType = keyof FieldTypes;

type Fields = Record<string, { type: FieldType }>;

/** The record that has these fields. */
export type ValuesOf<Own extends Fields> = { [Name in keyof Own]: FieldTypes[Own[Name]['type']] };

export type Columns = readonly (readonly [name: string, type: FieldType])[];

export function columnsOf<Own extends Fields>(fields: Own): [keyof Own & string, FieldType][] {
  return Object.entries(fields).map(([name, { type }]) => [name, type]);
}
