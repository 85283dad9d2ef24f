import { chooseByModel } from '../pipeline/extract/html/blocks/index.ts';
import { loadModel, storeModel } from '../pipeline/extract/html/blocks/weights.ts';
import { runChain } from '../pipeline/extract/html/chain.ts';
import type { Extractor } from '../pipeline/extract/html/extractors/extractor.ts';
import { EXTRACTORS } from '../pipeline/extract/html/extractors/index.ts';
import { pageBlocks } from '../pipeline/extract/html/page-blocks.ts';
import { parseHtml } from '../pipeline/extract/html/parse.ts';
import { fitModel } from './fit.ts';
import { foldOf, type Sample } from './samples.ts';
import { f1Of, overlapOf } from './scores.ts';
import type { LabelledPage } from './sets.ts';

const MIN_LENGTH = 200;

/** What the whole chain made of a page, with a model that never saw its site. */
export interface Prediction {
  page: LabelledPage;
  text: string;
  /** From the page without its scripts and styles, as archives often store it. */
  strippedText: string;
}

export async function* crossValidate(
  pages: LabelledPage[],
  samples: Sample[],
  folds: number,
): AsyncGenerator<Prediction[]> {
  for (let fold = 0; fold < folds; fold++) {
    const isHeldOut = ({ site }: { site: string }) => foldOf(site, folds, 'score') === fold;
    // Storing rounds the weights, and it is the stored model that users get.
    const model = loadModel(storeModel(fitModel(samples.filter((sample) => !isHeldOut(sample)))));
    const chain = EXTRACTORS.map(
      (extractor): Extractor =>
        extractor.name === 'blocks' ? { ...extractor, choose: async (page) => chooseByModel(page, model) } : extractor,
    );
    const predictions: Prediction[] = [];
    for (const page of pages.filter(isHeldOut)) {
      const extract = async (html: string) =>
        (await runChain(pageBlocks(parseHtml(html)), page.truth.url, chain, MIN_LENGTH)).text;
      const html = page.html();
      const stripped = html.replace(/<(script|style)\b.*?<\/\1\s*>/gis, '');
      predictions.push({ page, text: await extract(html), strippedText: await extract(stripped) });
    }
    yield predictions;
  }
}

/** F1 for each set, and for each type of page in a set that has several. */
export function scoreTable(predictions: Prediction[]): string {
  const line = (name: string, members: Prediction[]) => {
    const figures = (['text', 'strippedText'] as const).map((field) => {
      const overlaps = members.map((member) => overlapOf(member[field], member.page.truth));
      return f1Of(overlaps, members[0].page.truth.metric).toFixed(3).padStart(10);
    });
    return name.padEnd(20) + String(members.length).padStart(6) + figures.join('');
  };
  const lines = [`${''.padEnd(20)} pages        F1  stripped`];
  for (const set of new Set(predictions.map(({ page }) => page.set).sort())) {
    const members = predictions.filter(({ page }) => page.set === set);
    const types = [...new Set(members.map(({ page }) => page.truth.type))].sort();
    lines.push(line(set, members));
    if (types.length === 1) continue;
    for (const type of types)
      lines.push(
        line(
          `  ${type}`,
          members.filter(({ page }) => page.truth.type === type),
        ),
      );
  }
  return lines.join('\n');
}
