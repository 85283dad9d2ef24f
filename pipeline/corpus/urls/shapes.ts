// A shape is what the URLs of one kind of page have in common. It is written as a glob, for `--always-follow`.

/** The value of one of these says what kind of page it is, where that of another says which page. */
const VERB_PARAMETER = /^(?:act|action|cmd|do|format|mode|op|option|output|tab|task|type|view)$/i;
const PAGING_PARAMETER = /^(?:from|id|n|offset|p|pag|page|paged|pagenum|pg|seite|skip|start)$/i;
const PAGING_PATH = /\/page[-/]?\d+(?:\/|\.\w+)?$/i;
const EXTENSION = /\.[a-z][a-z\d]{1,4}$/i;
const SCRIPT = /\.(?:aspx?|cfm|cgi|do|jsp|php|pl)$/i;
const MOST_PARAMETERS = 12;

export interface Shapes {
  /** Its path and all of its parameters: `/shop?colour=*&size=*`, or `/print/*`. */
  whole: string;
  parameters: {
    /** On its path: `/shop?*colour=*`. */
    here: string;
    /** On any page of its folder: `/wiki/*?*action=history*`. */
    anywhere: string;
  }[];
  /** It looks like one page of a long list, which may take a while to get to something new. */
  isPaged: boolean;
}

/** What means something in a glob or in a shell's quotes gives way to the wildcard for one character. */
const literal = (text: string): string => text.replace(/[*[\]{}\\'!"$`]/g, '?');

const folderShape = (segment: string): string => (/\d/.test(segment) ? '*' : literal(segment));

/** Any page's name is `*`. A namespace, as in `Special:History`, and an extension are kept. */
function nameShape(name: string): string {
  return `${literal(/^[a-z]+:/i.exec(name)?.[0] ?? '')}*${EXTENSION.exec(name)?.[0] ?? ''}`;
}

export function shapesOf(url: string): Shapes {
  const [, path, query] = /^[^/]*\/\/[^/]*([^?]*)\??(.*)$/s.exec(url) ?? ['', '/', ''];
  const [, folders = '', name = '', slash = '/'] = /^(.*\/)([^/]+)(\/?)$/.exec(path) ?? [];
  const folder = folders.split('/').map(folderShape).join('/');
  const anyPage = name === '' ? literal(path) : folder + nameShape(name) + slash;
  const isPagedPath = PAGING_PATH.test(path);
  if (query === '') return { whole: anyPage, parameters: [], isPaged: isPagedPath };

  const thisPage = name === '' || /\d/.test(name) ? anyPage : folder + literal(name) + slash;
  // In a glob's subject, the slashes of a query are escaped.
  const pairs = query
    .replaceAll('/', '%2F')
    .split('&', MOST_PARAMETERS)
    .map((pair) => {
      const [, key, value] = /^([^=]*)(?:=(.*))?$/s.exec(pair) as string[];
      const isPaging = PAGING_PARAMETER.test(key) && /^-?\d+$/.test(value);
      if (value === undefined) return { shape: folderShape(key), isPaging };
      const isVerb = VERB_PARAMETER.test(key) && /^[a-z_]{1,20}$/i.test(value);
      return { shape: `${literal(key).replace(/\d+/g, '*')}=${isVerb ? value : '*'}`, isPaging };
    });
  const glob = (text: string): string => text.replace(/\*+/g, '*');
  return {
    whole: glob(`${thisPage}?${pairs.map(({ shape }) => shape).join('&')}${pairs.length < MOST_PARAMETERS ? '' : '*'}`),
    parameters: [...new Map(pairs.map((pair) => [pair.shape, pair])).values()].map(({ shape, isPaging }) => ({
      here: glob(`${thisPage}?*${shape}*`),
      // `?page=2` is another list on every path.
      anywhere: glob(`${isPaging || SCRIPT.test(name) ? thisPage : anyPage}?*${shape}*`),
    })),
    isPaged: isPagedPath || pairs.at(-1)?.isPaging === true,
  };
}
