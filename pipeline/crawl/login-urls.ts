/** A whole path segment, without its extension, that names a login page. */
const LOGIN_SEGMENT =
  /^(?:(?:wp|user|member|account|customer|service|sso|cas|auth)[-_]?)?(?:log|sign)[-_]?(?:in|on)(?:[-_]?(?:form|page))?$|^(?:anmelden|einloggen|connexion|iniciar-sesion|inloggen)$/;
/** What may follow that segment: a step of the login, or a provider. */
const LOGIN_STEP = /^(?:index|new|identifier|password|email|start|form|sso|saml2?|oauth2?|oidc|openid|cas|ldap|v\d+)$/;
/** Under these folders, a page named "login" is about logging in. */
const READING_FOLDER =
  /^(?:docs?|documentation|manual|guides?|tutorials?|reference|help|kb|faq|blog|posts?|articles?|tags?|topics?|category|wiki)$/;
/** The endpoints of OAuth, OpenID Connect, SAML and the gateways that stand before a site. */
const ENDPOINT =
  /\/(?:oauth2?|oidc|connect)\/(?:[^/]+\/){0,2}(?:authori[sz]e|auth|start)$|\/openid-connect\/auth$|\/saml2?\/(?:[^/]+\/){0,2}sso|\/adfs\/ls$|\/sessions?\/new$|^\/(?:sso|authorize)$|\/cdn-cgi\/access\/login\//;
const WIKI_LOGIN = /[/=][^/=:&]{1,30}:(?:userlogin|anmelden|connexion)(?:$|[/&?])/;
const LOGIN_HOST = /^(?:login|logon|signin|sso|auth|idp|adfs)\.[^.]+\./;
const ACTION_PARAMETERS = ['do', 'action', 'mode', 'op', 'view', 'page'];
/** These name the page to come back to after the login. */
const RETURN_PARAMETER =
  /^(?:next|continue|service|destination|came_from|(?:return|redirect|back)[-_]?(?:to|ur[il])?)$/;

function hasLoginPath(path: string, hasWayBack: boolean): boolean {
  const segments = path.split('/').map((segment) => segment.replace(/(?:\.\w{2,6})?(?:;[^;]*)?$/, ''));
  if (!hasWayBack && segments.some((segment) => READING_FOLDER.test(segment))) return false;
  const at = segments.findLastIndex((segment) => LOGIN_SEGMENT.test(segment));
  if (at >= 0 && (hasWayBack || segments.slice(at + 1).every((segment) => LOGIN_STEP.test(segment)))) return true;
  return ENDPOINT.test(path);
}

function hasLoginQuery(query: URLSearchParams): boolean {
  if (query.has('samlrequest') || query.get('wa') === 'wsignin1.0') return true;
  if (query.has('client_id') && (query.has('response_type') || query.has('redirect_uri'))) return true;
  return ACTION_PARAMETERS.some((name) => LOGIN_SEGMENT.test(query.get(name) ?? ''));
}

/** Whether a URL is that of a login page, by its address alone. It is for a redirect's target that may not be fetched. */
export function looksLikeLoginUrl(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { hostname, pathname, search, searchParams } = new URL(url.toLowerCase());
  const hasWayBack = [...searchParams.keys()].some((name) => RETURN_PARAMETER.test(name));
  return (
    LOGIN_HOST.test(hostname) ||
    hasLoginQuery(searchParams) ||
    WIKI_LOGIN.test((pathname + search).replaceAll('%3a', ':')) ||
    hasLoginPath(pathname.replace(/\/$/, ''), hasWayBack)
  );
}
