const OUR_NAMES = new Set(['robots', 'corpusmill', '*']);
/** Any other word before a colon names the crawler that the directives after it are meant for. */
const TAKES_VALUE = new Set(['max-snippet', 'max-image-preview', 'max-video-preview', 'unavailable_after']);

function addDirectives(directives: Set<string>, list: string): void {
  // Closing up "max-image-preview: none" keeps its value from being read as the directive "none".
  for (const word of list.replace(/:\s+/g, ':').split(/[\s,;]+/)) {
    if (word === 'none') directives.add('noindex').add('nofollow');
    else if (word) directives.add(word);
  }
}

/**
 * The lower-case directives, from meta tags and the X-Robots-Tag header, for all robots, for corpusmill, or for `agent`,
 * the product token of `--user-agent`.
 */
export function robotsDirectives(
  metas: readonly { name: string; content: string }[],
  xRobotsTag: string | undefined,
  agent = 'corpusmill',
): Set<string> {
  const directives = new Set<string>();
  const isOurs = (name: string): boolean => name !== '' && (name === agent || OUR_NAMES.has(name));
  for (const { name, content } of metas) {
    const names = name.toLowerCase().split(',');
    if (names.some((one) => isOurs(one.split('/', 1)[0].trim()))) addDirectives(directives, content.toLowerCase());
  }
  for (const line of xRobotsTag?.toLowerCase().split('\n') ?? []) {
    let forUs = true;
    for (const item of line.split(',')) {
      const [prefix = '', name] = /^\s*([a-z*][\w.-]*)\s*:/.exec(item) ?? [];
      const namesCrawler = name !== undefined && !TAKES_VALUE.has(name);
      if (namesCrawler) forUs = isOurs(name);
      if (forUs) addDirectives(directives, namesCrawler ? item.slice(prefix.length) : item);
    }
  }
  return directives;
}
