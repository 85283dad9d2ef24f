/** Each month's names in English, German, French, Spanish, Italian, Portuguese, Dutch, Polish, Russian and Turkish. */
const MONTH_NAMES = [
  'january januar jänner janvier janv enero ene gennaio janeiro januari stycznia января ocak jan',
  'february februar février févr febrero febbraio fevereiro februari lutego февраля şubat feb',
  'march märz mär mrz mars marzo março maart marca марта mart mar',
  'april avril avr abril aprile kwietnia апреля nisan apr',
  'may mai mayo maggio maio mei maja мая mayıs',
  'june juni juin junio giugno junho czerwca июня haziran jun',
  'july juli juillet juil julio luglio julho lipca июля temmuz jul',
  'august août agosto augustus sierpnia августа ağustos aug',
  'september septembre septiembre settembre setembro września сентября eylül sept sep',
  'october oktober octobre octubre ottobre outubro października октября ekim oct okt',
  'november novembre noviembre novembro listopada ноября kasım nov',
  'december dezember décembre déc diciembre dicembre dezembro grudnia декабря aralık dec dez dic',
];
const MONTHS = new Map(MONTH_NAMES.flatMap((names, index) => names.split(' ').map((name) => [name, index + 1])));

const YEAR = '((?:19|20)\\d\\d)';
/** The letters of those names. With `\p{L}`, the expression would take five times as long to compile. */
const MONTH = '([a-zß-žа-я]{3,12})';
const DATE = new RegExp(
  [
    `(?<!\\d)${YEAR} ?[-/.年년] ?(\\d\\d?) ?[-/.月월] ?(\\d\\d?)(?!\\d)`,
    `(?<![\\d.])(\\d\\d?)([-/]|\\. ?)(\\d\\d?)\\5${YEAR}(?!\\d)`,
    `(?<!\\d)(\\d\\d?)(?:st|nd|rd|th|er|\\.)?[ -]?(?:de |of )?${MONTH}\\.?,?[ -](?:de )?${YEAR}(?!\\d)`,
    `(?<!\\p{L})${MONTH}\\.? (\\d\\d?)(?:st|nd|rd|th)?(?: ?, ?| )${YEAR}(?!\\d)`,
  ].join('|'),
  'gu',
);

export function isoDate(year: number, month: number, day: number): string | null {
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  // 1970-01-01 is rejected, because systems write the start of Unix time when the date is unknown.
  return exists && date.getTime() !== 0 ? date.toISOString().slice(0, 10) : null;
}

/**
 * The first date in a text that has a year, a month and a day, as YYYY-MM-DD. No time zone is applied to it. `language`
 * settles whether 03/04/2020 starts with its month.
 */
export function findDate(text: string, language: string | null): string | null {
  if (!/(19|20)\d\d/.test(text)) return null;
  // `matchAll` would copy the expression, and this one is slow to compile. With the `i` flag it is slower still.
  DATE.lastIndex = 0;
  const lower = text.toLowerCase();
  for (let match = DATE.exec(lower); match; match = DATE.exec(lower)) {
    // The groups of the alternative that matched: year, month, day (from group 1); day, month name, year (from 8);
    // month name, day, year (from 11); or number, separator, number, year.
    const [a, b, c, d] = match.slice(1).filter((part) => part !== undefined);
    const named = (name: string) => MONTHS.get(name) ?? Number.NaN;
    let date: string | null;
    if (match[1]) date = isoDate(+a, +b, +c);
    else if (match[8]) date = isoDate(+c, named(b), +a);
    else if (match[11]) date = isoDate(+c, named(a), +b);
    else {
      const monthFirst = +c > 12 || (+a <= 12 && b[0] !== '.' && /^(en([-_]us)?)?$/i.test(language ?? ''));
      date = monthFirst ? isoDate(+d, +a, +c) : isoDate(+d, +c, +a);
    }
    if (date) return date;
  }
  return null;
}
