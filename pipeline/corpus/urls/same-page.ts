import { publishedUrl } from './credentials.ts';
import { normalizeUrl } from './normalize.ts';
import { routeOf, withoutRoute } from './routes.ts';

/** Under a name as common as `sid`, the value must look random: `?session=opening-keynote-address` is a page. */
const SESSION_ID =
  /;jsessionid=[^/?;]*|\/\(S\([a-z\d]{24}\)\)|(?<=[?&])(?:(?:phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|cftoken)=[^&]*|(?:sid|sess(?:ion)?(?:_?id)?)=(?=[\w-]*[a-z])(?=[\w-]*\d)(?=[\w-]*[a-z\d]{12})[\w-]{16,})(?:&|$)/gi;

/** Parameters that say who is visiting or where from, by their name or by a value that no person would type. */
const INCIDENTAL =
  /^(?:\w*clid|mc_[ce]id|_g[al]|_hs\w+|[mp]t?[mk]_\w+|ref(?:errer|_src)?|source|cfid|sid|\w*sid(?==.{8})|\w*sess\w*|\w*cookie\w*)(?:=|$)|=(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16,}$|=redacted-[\da-f]{12}$/i;

export function withoutSessionId(url: string): string {
  const bare = url.replace(SESSION_ID, '');
  return bare === url ? url : bare.replace(/[?&]$/, '');
}

/** Whether an address is a page's own URL, with at most credentials, tracking and session parameters added to it. */
export function isSamePage(page: string, address: string): boolean {
  if (routeOf(page) !== routeOf(publishedUrl(address))) return false;
  const url = withoutRoute(page);
  const target = publishedUrl(normalizeUrl(address) ?? '');
  if (target === url) return true;
  const partsOf = (text: string): string[] => text.split(/[?&]/).filter(Boolean);
  const [path, ...own] = partsOf(url);
  const [otherPath, ...others] = partsOf(withoutSessionId(target));
  return (
    path === otherPath &&
    own.every((parameter) => others.includes(parameter)) &&
    others.every((parameter) => own.includes(parameter) || INCIDENTAL.test(parameter)) &&
    // The same parameters in another order are another URL.
    (others.length > own.length || withoutSessionId(target) !== target)
  );
}
