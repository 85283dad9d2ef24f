// What the browser and extraction must agree on: how a rendered page is marked, and the words of a page that is not yet whole.

const MARK = /^<!doctype html>\n<!--rendered( in part)?-->/;

/** The start of a rendered page, as `raw/` holds it. */
export function renderedMark(isPartial: boolean): string {
  return `<!doctype html>\n<!--rendered${isPartial ? ' in part' : ''}-->`;
}

export function renderingOf(html: string): 'whole' | 'partial' | null {
  const mark = MARK.exec(html.slice(0, 64));
  return mark && (mark[1] ? 'partial' : 'whole');
}

const LOADING =
  'loading|please wait|redirecting|one moment|wird geladen|l[aä]dt|laden|chargement|cargando|caricamento|carregando|' +
  'ładowanie|laddar|yükleniyor|загрузка|加载中|正在加载|載入中|読み込み中|로딩 ?중';
/** All that a page shows in a place that its scripts have yet to fill. */
export const PLACEHOLDER = new RegExp(
  String.raw`^(?:${LOADING})(?:[.!…]?|\.{3}|(?!\p{L})[^.…\n]{0,24}(?:…|\.{3}))$`,
  'iu',
);
/** A longer text is no placeholder, so it need not be read. */
export const LONGEST_PLACEHOLDER = 50;

const MORE = [
  String.raw`(?:load|show|see|view|read|expand) (?:\d+ )?(?:more|all|older|earlier|the rest)(?: [\p{L}\d]+){0,3}`,
  String.raw`more(?: (?:articles|entries|items|posts|results))?|(?:mehr|weitere|alle)(?: \p{L}+)? (?:laden|anzeigen)`,
  String.raw`(?:voir|afficher|charger) plus(?: [\p{L}'’]+){0,2}|(?:ver|mostrar|cargar|carregar) (?:más|mais)(?: \p{L}+)?`,
  '(?:carica|mostra) (?:altr[oi]|di più)|(?:meer (?:laden|tonen)|(?:laad|toon) meer)|(?:pokaż|załaduj) więcej|visa (?:mer|fler)',
  '(?:показать|загрузить) (?:ещ[её]|больше)|(?:加载|查看|显示|載入|顯示)更多|もっと(?:見る|読み込む)|さらに表示|더 ?보기',
].join('|');
/** The label of a button that brings more of the same. */
export const MORE_LABEL = new RegExp(String.raw`^\P{L}{0,4}(?:${MORE})\P{L}{0,12}$`, 'iu');

/** With fewer characters, a page has said next to nothing. */
export const FEW_CHARACTERS = 200;

/** What shows, in a page as it was served, that its scripts would add to it. */
export interface ScriptSign {
  /** A `shell` has no content, and a `gap` lacks some. A `hint` is an empty place, as many whole pages have too. */
  kind: 'shell' | 'gap' | 'hint';
  /** The same for the same part of a template. */
  place: string;
}

/** What a page lacks because its scripts were not run: all of its content, some of it, or nothing that shows. */
export type ScriptNeed = 'shell' | 'gap' | false;
