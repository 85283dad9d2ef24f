export function looksLikeLoginUrl(url: string): boolean {
  return /\/(login|signin)(\?|$)/i.test(url);
}
