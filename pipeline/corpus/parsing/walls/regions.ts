/**
 * The part of a page that something lies in. `own` is what is left for the page's content, `margin` is the site's
 * header, menus and sidebars, `footer` also has breadcrumbs, and `notice` is a box that calls itself a cookie notice.
 */
export type Region = 'own' | 'margin' | 'footer' | 'notice';

export type Attributes = Partial<Record<string, string>>;

/** Where an element lies, which its children inherit. */
export interface Place {
  region: Region;
  /** Inside `<main>` or `<article>`, where a header or a list of links belongs to the content. */
  isInMain: boolean;
  /** Hidden, or in a dialog or drop-down that opens on a click. */
  isTuckedAway: boolean;
}

export const TOP: Place = { region: 'own', isInMain: false, isTuckedAway: false };

const MARGIN_ROLES = new Set(['banner', 'navigation', 'complementary', 'search', 'menu', 'menubar']);
// Whole names only: "has-sidebar" and "content-sidebar-wrap" are on elements that hold the content too.
const MARGIN_NAME =
  /(?:^| )(?:(?:site|main|top|global|primary|left|right)[-_]?)?(?:header|masthead|nav|navbar|navigation|menu|side-?bar|topbar)(?: |$)/;
const FOOTER_NAME = /(?:^| )(?:(?:site|main|page|global)[-_]?)?footer(?: |$)|bread-?crumb/;
const NOTICE_NAME = /cookie|consent|gdpr/;
const POP_UP_NAME = /(?:^|[ _-])(?:modal|dropdown|popup|offcanvas)(?:[ _-]|$)/;
const NOT_SHOWN = /display\s*:\s*none|visibility\s*:\s*hidden/i;

function regionOf(tag: string, role: string, names: string, parent: Place): Region {
  if (parent.region === 'notice') return 'notice';
  if (tag === 'footer' || role === 'contentinfo' || FOOTER_NAME.test(names)) return 'footer';
  if (NOTICE_NAME.test(names) && !parent.isInMain) return 'notice';
  if (parent.region !== 'own') return parent.region;
  if (tag === 'aside' || role === 'complementary') return 'margin';
  const isMargin = tag === 'header' || tag === 'nav' || MARGIN_ROLES.has(role) || MARGIN_NAME.test(names);
  return isMargin && !parent.isInMain ? 'margin' : 'own';
}

export function placeOf(tag: string, attributes: Attributes, parent: Place): Place {
  if (tag === 'html' || tag === 'body') return parent;
  const { role = '', id = '', class: classes = '', 'aria-label': label = '', style = '', hidden } = attributes;
  const names = `${id} ${classes} ${label}`.toLowerCase();
  const isTuckedAway =
    parent.isTuckedAway ||
    hidden !== undefined ||
    tag === 'template' ||
    NOT_SHOWN.test(style) ||
    POP_UP_NAME.test(names);
  const isMain = tag === 'main' || tag === 'article' || role === 'main';
  if (isMain) return { region: 'own', isInMain: true, isTuckedAway };
  return { region: regionOf(tag, role, names, parent), isInMain: parent.isInMain, isTuckedAway };
}
