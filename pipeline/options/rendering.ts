import { globMatcher } from '../corpus/urls/globs.ts';
import { Sites, type SiteTable } from './sites.ts';

/** The value of `--render` that is no glob. */
export const isAuto = (value: string): boolean => value.toLowerCase() === 'auto';

export type RenderTable = SiteTable<'render' | 'waitFor'>;

/** How a page is rendered. */
export interface RenderRule {
  when: 'always' | 'auto';
  waitFor: string | null;
}

/** Gives the rule for a URL, or null if it is not rendered. */
export function renderRules(sites: Pick<Sites<'render' | 'waitFor'>, 'perSite'>): (url: string) => RenderRule | null {
  const rulesAt = sites.perSite(({ render, waitFor = null }) => {
    const matches = globMatcher(render.filter((value) => !isAuto(value)));
    const otherwise = render.some(isAuto) ? ({ when: 'auto', waitFor } as const) : null;
    return (url: string): RenderRule | null => (matches(url) ? { when: 'always', waitFor } : otherwise);
  });
  return (url) => rulesAt(url)(url);
}

/** Tells the URLs that one table renders otherwise than another. Both are JSON, and without one nothing is rendered. */
export function renderingDiffers(one: string | undefined, other: string | undefined): (url: string) => boolean {
  if (one === other) return () => false;
  const [before, after] = [one, other].map((json) => (json ? renderRules(new Sites(JSON.parse(json))) : () => null));
  return (url) => JSON.stringify(before(url)) !== JSON.stringify(after(url));
}
