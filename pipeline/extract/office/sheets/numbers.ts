// A cell holds a number. Its format makes a date, a percentage or a price of it.

import { format, isDateFormat } from 'numfmt';

/** The formats that a file need not define. 14 and 22 depend on the reader's country, so they are ISO 8601 here. */
const BUILT_IN: Record<number, string> = {
  1: '0',
  2: '0.00',
  3: '#,##0',
  4: '#,##0.00',
  9: '0%',
  10: '0.00%',
  11: '0.00E+00',
  12: '# ?/?',
  13: '# ??/??',
  14: 'yyyy-mm-dd',
  15: 'd-mmm-yy',
  16: 'd-mmm',
  17: 'mmm-yy',
  18: 'h:mm AM/PM',
  19: 'h:mm:ss AM/PM',
  20: 'h:mm',
  21: 'h:mm:ss',
  22: 'yyyy-mm-dd h:mm',
  32: 'h:mm',
  33: 'h:mm:ss',
  37: '#,##0;(#,##0)',
  38: '#,##0;(#,##0)',
  39: '#,##0.00;(#,##0.00)',
  40: '#,##0.00;(#,##0.00)',
  45: 'mm:ss',
  46: '[h]:mm:ss',
  47: 'mm:ss.0',
  48: '##0.0E+0',
};
/** The others of these are dates in Chinese, Japanese and Korean. */
const isAsianDate = (id: number): boolean => (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
const DAYS_FROM_1900_TO_1904 = 1462;

export class NumberFormats {
  /** The file's own formats, by their ids. */
  readonly patterns = new Map<number, string>();
  /** The id of each cell style's format. */
  readonly ofStyles: number[] = [];
  /** Older Macs count days from 1904. */
  isFrom1904 = false;

  show(value: number, style: number): string {
    const id = this.ofStyles[style] ?? 0;
    const pattern = this.patterns.get(id) ?? BUILT_IN[id] ?? (isAsianDate(id) ? BUILT_IN[14] : 'General');
    // Excel keeps 15 digits. Under General, how many of them it shows depends on the column's width.
    const general = String(Number(value.toPrecision(15)));
    if (/^(?:general|@)$/i.test(pattern)) return general;
    const isShifted = this.isFrom1904 && isDateFormat(pattern) && !/\[[hms]+\]/i.test(pattern);
    // Where only its colour shows that a number is negative, it gets its sign back.
    // A currency's country would swap the separators in its cells alone.
    const plain = isDateFormat(pattern)
      ? pattern
      : pattern.replace(/(\[\$[^\]-]*)-[^\]]*\]/g, '$1]').replaceAll('[$]', '');
    const shown = (number: number): string => format(plain, number, { throws: false, nbsp: false }).trim();
    const text = shown(value + (isShifted ? DAYS_FROM_1900_TO_1904 : 0));
    if (text.startsWith('###')) return general;
    return value < 0 && /[1-9]/.test(text) && text === shown(-value) ? `-${text}` : text;
  }
}
