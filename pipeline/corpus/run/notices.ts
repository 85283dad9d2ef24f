interface NoticeKind {
  /** For the docs. */
  means: string;
  /** The corpus lacks something, or grows stale, until a person acts. `--strict` fails the run for it. */
  needsPerson?: true;
}

/** What a run can have to say. The codes are a public contract, and the messages are not. */
// biome-ignore format: a table
export const NOTICES = {
  'host-down':         { means: 'a host serves none of its pages', needsPerson: true },
  'host-left':         { means: 'a host was left for a later run' },
  'host-slow':         { means: 'a host asks for a pause, or a long `Crawl-delay`' },
  'site-moved':        { means: 'a site now redirects to another origin', needsPerson: true },
  'login-expired':     { means: 'documents met a login form, or the cookies are for no seed', needsPerson: true },
  'rival-passwords':   { means: 'links differ only in a password, and only one is fetched', needsPerson: true },
  wall:                { means: 'documents met a bot challenge or a consent wall', needsPerson: true },
  'text-withheld':     { means: 'documents came back as shells, teasers or cut off, and keep their text' },
  'text-lost':         { means: 'a second answer has confirmed that documents lost their text' },
  'too-large':         { means: 'a page, sitemap, file, row or URL is past a limit of size', needsPerson: true },
  'policy-unread':     { means: "a site's robots.txt, `tdmrep.json` or licence could not be read" },
  'blocked-address':   { means: 'the address guard refused a host', needsPerson: true },
  'proxy-unused':      { means: 'the environment names a proxy that is not used' },
  'cap-reached':       { means: '`--max-pages` or `--max-time` left pages for the next run' },
  'depth-reached':     { means: 'URLs lie beyond the depth' },
  nofollow:            { means: "a seed's links may not be followed" },
  trap:                { means: 'URLs were cut as a trap' },
  action:              { means: 'URLs were left alone, as they could change the site' },
  clock:               { means: 'stored times lie in the future' },
  'needs-render':      { means: 'pages look as if they need JavaScript' },
  'render-incomplete': { means: 'pages were rendered without some of their scripts or data' },
  'partial-page':      { means: 'the page that `read` printed may lack much of its text' },
  'jumbled-page':      { means: 'what `read` printed has a formula or a chart in fragments' },
  'no-sandbox':        { means: 'Chromium runs without its sandbox' },
  'needs-ocr':         { means: 'scanned pages or images were not read' },
  'extraction-limit':  { means: 'pages took too long to extract, or stopped a converter' },
  'source-missing':    { means: 'a seeds file, config file or ingested path is missing', needsPerson: true },
  'budget-unused':     { means: '`--budget` names a source that no document has', needsPerson: true },
  'splits-dealt':      { means: '`--split` has other shares, so every document is given its split anew' },
  'source-moved':      { means: 'an ingested path has moved, and its documents with it' },
  'source-unread':     { means: 'a file, or rows of one, could not be read', needsPerson: true },
  'read-as-table':     { means: 'a CSV or TSV file without a text column is one document' },
  'line-skipped':      { means: 'a line of a seeds file, cookies file or blocklist was skipped or mended' },
  'names-guessed':     { means: 'a zip archive does not say which encoding its names have' },
  'rows-superseded':   { means: 'rows gave way to later ones with the same URL or id' },
  'flag-outranks':     { means: 'a flag outranks the config file' },
  'protection-kept':   { means: 'a mask, benchmark, blocklist or `--against` still holds, as only `--unset` lifts one' },
  'list-replaced':     { means: 'a flag has replaced a stored list, and some values have left it' },
  'unknown-value':     { means: 'a stored `--language` or `--license` names no language or licence', needsPerson: true },
  'glob-unmatched':    { means: 'a new glob matches no URL, or not the host or folder that it seems to mean' },
  'input-changed':     { means: 'a plug-in, tokenizer or reference has changed, so its work is done again' },
  'reference-skipped': { means: '`--against` or `--decontaminate` leaves out part of its input' },
  'plugin-failed':     { means: 'a plug-in failed on some documents', needsPerson: true },
  'other-subjects':    { means: 'near-duplicates with other titles were dropped' },
  'opt-outs':          { means: 'documents opt out of a use, or nothing is known of that' },
  repeats:             { means: 'much of the text is passages that a host repeats' },
  'lines-lost':        { means: 'no exported document could keep some lines that `--drop-lines` took out' },
  'large-change':      { means: 'many documents change or leave, for a cause that you gave' },
  'forget-unknown':    { means: '`forget` named a URL that the corpus has not met' },
  'forget-incomplete': { means: 'your own files may still hold a forgotten text', needsPerson: true },
  migrated:            { means: 'the corpus has moved to a newer format, or its state into the database' },
  mended:              { means: 'a damaged file was mended' },
  'log-lost':          { means: 'the record of what was announced is lost, so documents are announced again', needsPerson: true },
  indexing:            { means: 'the search index is being built, or a command waits for it' },
  'index-behind':      { means: 'a search cannot bring the index up to date, and answers from what it holds' },
  'phrase-missing':    { means: "no passage has a query's phrase, so its words were taken one by one" },
  embedding:           { means: 'how many tokens are about to be sent to the embedding endpoint' },
  'embed-skipped':     { means: 'a command goes on without vectors, as it has no `--embed` or the corpus has none' },
  'embed-failed':      { means: 'the embedding endpoint is down, or has refused texts', needsPerson: true },
  'push-restarted':    { means: "the corpus's history does not continue a table's cursor, so `push` compares all rows" },
  'cluster-waiting':   { means: 'a command waits for a worker, or either waits for the database' },
  worker:              { means: 'a worker is ready for jobs' },
  'job-refused':       { means: 'a worker lacks the version or a plug-in that a job needs', needsPerson: true },
  'job-failed':        { means: 'a worker met an error', needsPerson: true },
  listening:           { means: '`serve` has started' },
  'no-api-key':        { means: '`serve` has no key, and so reads no page', needsPerson: true },
  'request-failed':    { means: '`serve` met an error of its own' },
  'archive-unwritable': { means: '`read` or `serve` cannot keep pages' },
} as const satisfies Record<string, NoticeKind>;

export type NoticeCode = keyof typeof NOTICES;

export interface Notice {
  code: NoticeCode;
  message: string;
}

export function needsPerson(code: NoticeCode): boolean {
  return 'needsPerson' in NOTICES[code];
}

export type Notify = (code: NoticeCode, message: string) => void;
