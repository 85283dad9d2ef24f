// WordPress is crawled from its front page, and its posts are measured.
import { type Reference, referenceOf } from '../fidelity.ts';
import { pageByPage, type Site } from '../site.ts';
import { startWordPress, WORDPRESS_CONTENT, WORDPRESS_THEMES } from '../wordpress.ts';

export const BLOGS: Site[] = WORDPRESS_THEMES.map((theme, at) => ({
  generator: `WordPress, ${at === 0 ? 'block' : 'classic'}`,
  async open() {
    const { origin, paths, stop } = await startWordPress(theme);
    const references = new Map<string, Reference>();
    try {
      for (const url of paths.map((path) => origin + path))
        references.set(url, referenceOf(await (await fetch(url)).text(), { content: WORDPRESS_CONTENT }));
    } catch (error) {
      await stop();
      throw error;
    }
    return { seeds: [`${origin}/`], judge: pageByPage(references), close: stop };
  },
}));
