// A stamp says when or how often a page was seen, and nothing about its subject: "Page generated at 10:15:42", "1,204 views".

import { DAY_MS } from '../corpus/run/clock.ts';

/** A text with more of them is about times or counts. */
const MOST_STAMPS = 4;

const MONTH =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?';
const NAMED_DAY = `${MONTH}|(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day)?`;
const PART = String.raw`\d[\dtz]{0,12}(?:st|nd|rd|th|[ap]m|m?s)?|${NAMED_DAY}|[ap]\.?m|utc|gmt|[cemp]e?[sd]?t|m?s|sec(?:onds)?|at|on|in|of|am|um|uhr|le|à`;
/** Some parts of a date, a time of day or a duration. It ends with its sentence. */
const WHEN = String.raw`(?:(?:[ ,:/+-]{0,3}|\.(?=\d))(?:${PART})(?![\da-z])){1,18}`;
/** A bare number is not enough: "Generated 500 kWh". */
const TELLS_TIME = new RegExp(String.raw`\d[:/-]\d|\d\.\d+\.\d|\d ?(?:m?s|sec|seconds)$|\b(?:${NAMED_DAY})\b`, 'i');

const SEEN =
  'generated|rendered|printed|retrieved|accessed|visited|viewed|fetched|downloaded|generiert|abgerufen|généré';
const REVISED = 'updated?|modified|edited|checked|reviewed';
/** The beginning of a line, a sentence, or a field of a footer. */
const START = '(?<=^|[.!|·•(–—-] ?)';
const TIME_CUES = [
  `page (?:was )?(?:last )?(?:${SEEN}|${REVISED}|served|loaded|built|created|cached)`,
  'last visit(?:ed)?',
  // Looking back only after the word has matched is far quicker.
  `(?:${SEEN})(?<=${START}(?:${SEEN}))`,
  'you (?:visited|opened|loaded|viewed)(?: this page| us)?',
  '(?:time|date) of (?:your |the |this )?visit|your visit|visit time',
  '(?:current|server) (?:time|date)|the time (?:now is|is now)|it is (?:now|currently)|today is',
];
const TIMES = new RegExp(String.raw`\b(?:${TIME_CUES.join('|')})(?: was| is)?(${WHEN})`, 'gim');

const COUNT = String.raw`\d[\d,.]{0,12}(?<![,.])[km]?`;
const VIEWS = '(?:page ?)?(?:views|visits|visitors|hits|reads|aufrufe|vues|visitas)';
const END = '(?= ?(?:$|[.,|·•)–—-]|so far|today))';
const COUNTS = new RegExp(
  [
    // Not "The plan includes 10,000 views".
    `(?:${START}|(?<=, |page has (?:had )?))${COUNT} ${VIEWS}${END}`,
    `(?:${START}(?:total )?${VIEWS}|view count):? ${COUNT}${END}`,
    `(?:viewed|visited|accessed|been (?:read|seen)) ${COUNT} times?`,
    `visitor (?:number |no\\.? ?|#)${COUNT}`,
    `(?:${START}|(?<=(?:${REVISED}|posted) ))\\d+ (?:second|minute|hour)s? ago`,
  ].join('|'),
  'gim',
);
/** A quick look for what any of those must have. */
const MAY_COUNT =
  /\b(?:(?:page)?views|view count|visit(?:s|ors?|as)|hits|reads|aufrufe|vues)\b|\d[km]? (?:times?|\w+ ago)/gi;

const TO_THE_SECOND = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?Z?/g;

/** `COUNTS` is slow and never crosses a line, so it is given only the lines that may have one. */
function countsIn(text: string): { index: number; 0: string }[] {
  const counts: { index: number; 0: string }[] = [];
  let end = 0;
  for (const { index } of text.matchAll(MAY_COUNT)) {
    if (index < end) continue;
    const start = text.lastIndexOf('\n', index) + 1;
    end = text.indexOf('\n', index) + 1 || text.length;
    for (const count of text.slice(start, end).matchAll(COUNTS))
      counts.push({ index: start + count.index, 0: count[0] });
  }
  return counts;
}

/** Where a text has stamps, as pairs of a start and an end. `fetchedAt` is null if that is not known. */
export function findStamps(text: string, fetchedAt: string | null): [start: number, end: number][] {
  const isOfVisit = ([time]: RegExpExecArray): boolean =>
    Math.abs(Date.parse(`${time.slice(0, 10)}T${time.slice(11, 19)}Z`) - Date.parse(fetchedAt ?? '')) < DAY_MS;
  const stamps = [
    ...[...text.matchAll(TIMES)].filter(([, when]) => TELLS_TIME.test(when)),
    ...countsIn(text),
    ...[...text.matchAll(TO_THE_SECOND)].filter(isOfVisit),
  ];
  return stamps.length > MOST_STAMPS ? [] : stamps.map(({ index, 0: stamp }) => [index, index + stamp.length]);
}
