/** A page with more text than this is never taken for an error page, whatever its title. */
const MAX_LENGTH = 1200;
const MAX_NOTICE_LENGTH = 120;

const APOLOGY = /^(?:(?:oops|whoops|ups|sorry|we re sorry|we are sorry|uh oh|oh no|hoppla|désolé|lo sentimos) )+/;
const CODE =
  /^(?:(?:http|error|erreur|errore|erro|fehler|ошибка|błąd) )*404(?: error| fehler)?(?: |$)| (?:error )?404(?: error)?$/;
const NOTICE = new RegExp(
  `^(?:${[
    '(?:page |file |article |product |post |content |document |resource |nothing )(?:not )?found',
    'not found',
    '(?:the |this |that |requested )*(?:page|url)(?: you (?:are|were|re) looking for| you requested| you ve requested)? ' +
      '(?:(?:can ?not|can t|could not|couldn t) be found|(?:was |is )?not found|does ?n[o ]t exist|no longer exists)' +
      '(?: on this server)?',
    'we (?:can ?not|can t|could not|couldn t) find (?:the|this|that) page(?: you (?:are|were|re) looking for)?',
    '(?:die |diese )?(?:angeforderte )?seite (?:wurde |konnte )?(?:leider )?nicht gefunden(?: werden)?',
    'page (?:non trouvée|introuvable)',
    'p[áa]gina (?:no encontrada|não encontrada|non trovata|niet gevonden)',
    'nie znaleziono strony|strona nie została znaleziona|страница не найдена|sayfa bulunamadı',
    '(?:お探しの)?ページ[がは]見つかりません(?:でした)?|页面(?:不存在|未找到)|找不到(?:页面|網頁|网页)|페이지를 찾을 수 없습니다',
  ].join('|')})$`,
);

const simplified = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

/** Whether a line says "not found" and nothing else. */
function isNotice(line: string): boolean {
  if (line.length > MAX_NOTICE_LENGTH) return false;
  const words = simplified(line).replace(APOLOGY, '');
  const rest = words.replace(CODE, '');
  return rest === '' ? words !== '' : NOTICE.test(rest.replace(APOLOGY, ''));
}

/**
 * Detects a soft 404: a page served with status 200 that says it does not exist. Returns the line that says so, or
 * null. `headlines` are the page's title, its headings and the like.
 */
export function notFoundNotice(url: string, headlines: readonly (string | null)[], text: string): string | null {
  if (text.length > MAX_LENGTH) return null;
  // A home page always exists, and a page at a path such as /errors/404 is an article about the error.
  const path = url.replace(/^\w+:\/\/[^/]*/, '');
  if (/^\/?(index\.\w+)?$/.test(path) || /(status|errors|codes|wiki|glossary)\/(http.)?404\b/i.test(path)) return null;
  const opening = text.slice(0, MAX_NOTICE_LENGTH * 2).split(/\n|(?<=[.!]) /, 1)[0];
  // "404" alone may be a house number or an issue number, so it counts only on a page with very little text.
  const counts = (line: string) => isNotice(line) && (simplified(line) !== '404' || text.length < MAX_LENGTH / 4);
  return [...headlines, opening].find((line) => line && counts(line)) ?? null;
}
