import type { Element } from './tree.ts';

/** Where scripts that load images late keep the address, while `src` has a grey square. */
const LAZY = ['data-src', 'data-lazy-src', 'data-original', 'data-lazy', 'data-orig-src', 'data-echo'];
const PLACEHOLDER =
  /^data:|^about:|(?:^|\/)(?:blank|spacer|gr[ae]y|pixel|transparent|placeholder|lazy|loading)[\w-]*\.(?:gif|png|svg)\b/i;

/** The last candidate of a `srcset`, which is mostly the largest. */
function lastOf(srcset: string | undefined): string | undefined {
  return srcset
    ?.split(/,\s+|(?<=\s[\d.]{1,8}[wx]),/)
    .at(-1)
    ?.trim()
    .split(/\s/, 1)[0];
}

/** The address of the picture that a browser ends up showing. */
export function imageSource({ attributes, parent }: Element): string | undefined {
  const src = attributes.other('src');
  const late = LAZY.map((name) => attributes.other(name)).find((address) => address && !address.startsWith('data:'));
  if (late) return late;
  const source = parent?.name === 'picture' ? parent.children.find((child) => typeof child !== 'string') : undefined;
  const choices = [
    lastOf(attributes.other('data-srcset') ?? attributes.other('data-lazy-srcset')),
    src,
    lastOf(attributes.other('srcset')),
    lastOf(source?.attributes.other('data-srcset') ?? source?.attributes.other('srcset')),
  ];
  return choices.find((choice) => choice && !PLACEHOLDER.test(choice)) ?? src;
}
