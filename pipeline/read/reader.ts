import { messageOf, UsageError } from '../corpus/errors.ts';
import { sha256 } from '../corpus/records/document.ts';
import { jsonWithoutCredentials } from '../corpus/records/redact.ts';
import type { Notify } from '../corpus/run/notices.ts';
import { hasPassword, publishedUrl, withoutCredentials } from '../corpus/urls/credentials.ts';
import { parseTypedUrl } from '../corpus/urls/normalize.ts';
import { extractionSettings } from '../extract/settings.ts';
import { type RenderRule, renderRules } from '../options/rendering.ts';
import type { Settings } from '../options/settings.ts';
import { Sites } from '../options/sites.ts';
import { findBrowser, rendersAny } from '../web/browser/find.ts';
import type { OriginHeaders } from '../web/client/headers.ts';
import { type ArchiveScope, findArchived, keepArchived } from './archive.ts';
import { type ChunkOptions, withChunks } from './chunks.ts';
import { Coalescer } from './coalescer.ts';
import { convert, type KeptPage } from './convert.ts';
import { addressFingerprint, Credentials } from './credentials.ts';
import { Fetcher } from './fetcher.ts';
import type { Page } from './page.ts';

/** The scope of `read` and of the library. */
export const LOCAL_SCOPE = 'local';

export interface ReadSettings {
  /** Without one, nothing is looked up or kept. */
  shelf?: ArchiveScope;
  /** In seconds. An archived page that is older is fetched again. */
  maxAge?: number;
  signal?: AbortSignal;
  /** Wraps the fetch and extraction that a miss needs, and may refuse it by throwing. */
  admit?<T>(work: () => Promise<T>): Promise<T>;
  /** In place of the Reader's own. */
  chunking?: ChunkOptions;
}

/** The normalised address of a page, as a person or a program gave it. */
export function webUrl(typed: unknown): string {
  const url = typeof typed === 'string' ? parseTypedUrl(typed) : null;
  if (url) return url;
  throw new UsageError(`"${withoutCredentials(String(typed)).slice(0, 200)}" is no http or https URL.`);
}

/** Gives pages as Markdown, from an archive or from the web. All reads of one Reader share each host's pace. */
export class Reader {
  readonly #options: Settings;
  readonly #credentials: Credentials;
  readonly #notice: Notify;
  readonly #fetcher: Fetcher;
  readonly #rendered: (url: string) => RenderRule | null;
  readonly #coalescer = new Coalescer<KeptPage>();

  constructor(options: Settings, headers: OriginHeaders, notice: Notify) {
    if (rendersAny(options)) findBrowser(options.browser);
    this.#options = options;
    this.#credentials = new Credentials(headers, options);
    this.#notice = notice;
    this.#fetcher = new Fetcher(options, headers, notice);
    this.#rendered = renderRules(new Sites(options));
  }

  async read(
    url: string,
    { shelf: given, maxAge, signal, chunking = this.#options, admit = (work) => work() }: ReadSettings,
  ): Promise<Page> {
    const shelf = hasPassword(url) ? undefined : given;
    const place = [shelf?.folder, shelf?.scope, url];
    const fetch = (wanted: AbortSignal): Promise<KeptPage> =>
      this.#coalescer.join(JSON.stringify(place), wanted, (stop) => admit(() => this.#fetch(url, shelf, stop)));
    // The lookup in the archive is shared too. Else a caller could miss just before a fetch ends, and start another.
    const page = await this.#coalescer.join(
      JSON.stringify([...place, maxAge]),
      signal,
      async (wanted) => (shelf && (await this.#fromArchive(url, shelf, maxAge))) ?? fetch(wanted),
    );
    return withChunks({ ...page, metadata: structuredClone(page.metadata) }, chunking, signal);
  }

  close(): Promise<void> {
    return this.#fetcher.close();
  }

  async #fetch(url: string, shelf: ArchiveScope | undefined, signal: AbortSignal): Promise<KeptPage> {
    const { siteOptOuts, ...fetched } = await this.#fetcher.fetch(url, shelf?.folder, signal);
    const fetchedAt = Date.now();
    const [converted, ofSite] = await Promise.all([convert(fetched, this.#options, signal), siteOptOuts()]);
    const { cached, ...page } = { ...converted, requested_url: publishedUrl(url) };
    page.metadata.opt_outs = [...new Set([...page.metadata.opt_outs, ...ofSite])].sort();
    if (shelf) {
      const entry = {
        recipe: this.#recipe(page),
        fetched_at: fetchedAt,
        page: { ...page, metadata: { ...page.metadata } },
      };
      await this.#ownPartOf(shelf, url)
        .then((own) => keepArchived(own, entry))
        .catch((error: NodeJS.ErrnoException) =>
          this.#notice(
            'archive-unwritable',
            `Pages are not being kept: ${shelf.folder} cannot be written (${error.code ?? messageOf(error)}).`,
          ),
        );
    }
    return { ...page, cached };
  }

  async #fromArchive(url: string, shelf: ArchiveScope, maxAge = Number.POSITIVE_INFINITY): Promise<KeptPage | null> {
    const own = await this.#ownPartOf(shelf, url).catch(() => null);
    const entry = own && (await findArchived(own, publishedUrl(url)));
    if (!entry || entry.recipe !== this.#recipe(entry.page)) return null;
    // An earlier release left credentials in what it kept.
    const kept = JSON.stringify(entry.page);
    if (jsonWithoutCredentials(kept) !== kept) return null;
    // An entry from the future was written under a wrong clock, so its age is unknown.
    const age = Date.now() - entry.fetched_at;
    return age >= 0 && age < maxAge * 1000 ? ({ ...entry.page, cached: true } as unknown as KeptPage) : null;
  }

  /** The entries of a scope that were fetched with this Reader's credentials, and with those of this address. */
  async #ownPartOf(shelf: ArchiveScope, address: string): Promise<ArchiveScope> {
    const own = [await this.#credentials.fingerprintIn(shelf.folder), addressFingerprint(shelf.folder, address)];
    return { ...shelf, fingerprint: own.filter(Boolean).join('-') };
  }

  /** A page that was kept before `--render` or `--mask-pii` was added is not the one asked for now. */
  #recipe({ url, requested_url }: Pick<Page, 'url' | 'requested_url'>): string {
    const rendered = [requested_url, url].map((address) => this.#rendered(address) ?? false);
    return sha256(JSON.stringify([extractionSettings(this.#options), rendered])).slice(0, 16);
  }
}
