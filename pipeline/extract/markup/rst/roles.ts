import { code, escaped, link } from '../html.ts';
import { idOf, nameOf, type Page } from './page.ts';

const CALLABLE = /^(?:func|meth)$/;
/** Sphinx's references to things in a program. */
const OBJECT =
  /^(?:func|meth|class|mod|attr|data|const|exc|obj|type|member|macro|var|struct|enum|expr|option|envvar|keyword|token|any)$/;
const REFERENCE = /^(?:ref|doc|term|numref|download|pep|rfc)$/;
const VERBATIM = /^(?:code|literal|file|samp|kbd|command|program|regexp|makevar|mimetype|mailheader)$/;
const TAGS = new Map(
  Object.entries({
    emphasis: 'em',
    dfn: 'em',
    strong: 'b',
    sub: 'sub',
    subscript: 'sub',
    sup: 'sup',
    superscript: 'sup',
  }),
);

export const unescaped = (text: string): string => text.replace(/\\(?:\s|(.))/g, '$1');

/** `title <target>`. Without a target of its own, the text is both. */
export function splitTarget(text: string): { title?: string; target: string } {
  const start = text.endsWith('>') ? text.lastIndexOf('<') : -1;
  if (start < 0 || (start > 0 && !/\s/.test(text[start - 1]))) return { target: text };
  return { title: text.slice(0, start).trim() || undefined, target: text.slice(start + 1, -1) };
}

/** The link to another source file. A path from the project's root cannot be resolved, nor one without its extension. */
export function documentLink(path: string, html: string): string {
  if (/^https?:/.test(path)) return link(path, html);
  return /^\/|[*:]/.test(path) || !/\.(?:rst|md|ipynb|txt)$/.test(path) ? html : link(path, html);
}

/** Interpreted text. A role that is not known leaves its text. */
export function roleHtml(fullName: string, raw: string, page: Page): string {
  const role = fullName.slice(fullName.lastIndexOf(':') + 1).toLowerCase();
  if (role === 'math') return `<span class="math">\\(${escaped(raw)}\\)</span>`;
  const text = role === 'code' ? raw : unescaped(raw);
  if (VERBATIM.test(role)) return code(text);
  if (TAGS.has(role)) return `<${TAGS.get(role)}>${escaped(text)}</${TAGS.get(role)}>`;
  const { title, target } = splitTarget(text);
  if (OBJECT.test(role)) {
    const name = target.replace(/^!?(?:~(?:.*\.)?|\.)?/, '');
    return code(title ?? (CALLABLE.test(role) && !name.endsWith(')') ? `${name}()` : name));
  }
  if (!REFERENCE.test(role)) return escaped(text);
  if (role === 'pep' || role === 'rfc') return escaped(title ?? `${role.toUpperCase()} ${target}`);
  if (role === 'doc') return documentLink(target, escaped(title ?? target));
  const section = role === 'term' ? undefined : page.titles.get(nameOf(target));
  const html = escaped(title ?? section ?? target);
  if (role === 'download') return link(target, html);
  return section === undefined ? html : link(`#${idOf(target)}`, html);
}
