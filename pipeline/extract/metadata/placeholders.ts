/** What programs write when the author gave nothing. */
const PLACEHOLDER =
  /^(untitled|unknown|unbenannt|anonymous|admin(istrator)?|user|owner|(document|slide) ?\d*|powerpoint presentation|microsoft office user|windows user|python-docx|openpyxl|apache poi)$|^microsoft \w+ - |\.(docx?|pdf|dvi|tex|indd|odt|rtf|pptx?|xlsx?|qxd)$/i;

/** A file's title, author or subject, if it is one. */
export function stated(value: unknown): string | null {
  const text = typeof value === 'string' ? value.trim() : '';
  return text && !PLACEHOLDER.test(text) ? text : null;
}
