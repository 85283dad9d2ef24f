import { attributeOf, childrenOf, type Element, elementsIn, localName, parseXml, textIn } from '../xml.ts';
import type { Package } from './package.ts';

export interface Comment {
  /** Word's id for it, or the cell that it is on. */
  key: string | undefined;
  /** After its author's name. */
  text: string;
}

/** The text of the paragraphs in a drawing or a comment, on one line. */
export function runText(element: Element): string {
  const paragraphs = elementsIn(element, 'p');
  const textOf = (parent: Element): string =>
    elementsIn(parent, 't')
      .flatMap(({ children }) => children.map((node) => ('data' in node ? node.data : '')))
      .join('');
  return (paragraphs.length > 0 ? paragraphs.map(textOf).join(' ') : textOf(element) || textIn(element))
    .replace(/\s+/g, ' ')
    .trim();
}

/** The comments on a document, a slide or a sheet. `main` is the file's main part, which names the authors. */
export function commentsOn(file: Package, path: string, main: string): Comment[] {
  const related = file.related(path);
  // Excel writes each threaded comment a second time, for its older versions.
  const parts = ['threadedComment', 'comments'].flatMap((kind) => related.filter(({ type }) => type === kind));
  if (parts.length === 0) return [];
  const people = file.related(main).filter(({ type }) => /^(?:commentAuthors|authors|person)$/.test(type));
  const names = new Map(
    people
      .flatMap((part) => childrenOf(parseXml(file.text(part.path))).flatMap(childrenOf))
      .map(({ attribs }) => [attribs.id, attribs.name ?? attribs.displayName]),
  );
  return parts.flatMap((part) => {
    const root = parseXml(file.text(part.path));
    const listed = elementsIn(root, 'author').map(textIn);
    return ['comment', 'threadedComment', 'cm', 'reply']
      .flatMap((name) => elementsIn(root, name))
      .flatMap((comment) => {
        const { attribs } = comment;
        const id = attribs.authorId ?? attribs.personId;
        const author = attributeOf(attribs, 'author') ?? listed[Number(id)] ?? names.get(id);
        const text = runText(
          childrenOf(comment).find((child) => /^(?:text|txBody)$/.test(localName(child.name))) ?? comment,
        );
        if (text === '' || author?.startsWith('tc={')) return [];
        return {
          key: attribs.ref ?? attributeOf(attribs, 'id'),
          text: author && !text.startsWith(author) ? `${author}: ${text}` : text,
        };
      });
  });
}
