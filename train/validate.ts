import { chooseByModel } from '../pipeline/extract/html/blocks/index.ts';
import { loadModel, storeModel } from '../pipeline/extract/html/blocks/weights.ts';
import { runChain } from '../pipeline/extract/html/chain.ts';
import type { Extractor } from '../pipeline/extract/html/extractors/extractor.ts';
import { EXTRACTORS } from '../pipeline/extract/html/extractors/index.ts';
import { pageBlocks } from '../pipeline/extract/html/page-blocks.ts';
import { parseHtml } from '../pipeline/extract/html/parse.ts';
import { DISGUISES } from './disguises.ts';
import { fitModel } from './fit.ts';
import { foldOf, type Sample } from './samples.ts';
import { f1Of, overlapOf, recallOf } from './scores.ts';
import type { LabelledPage } from './sets.ts';

const MIN_LENGTH = 200;

/** What the whole chain made of a page, with a model that never saw its site. */
export interface Prediction {
  page: LabelledPage;
  text: string;
  /** From the page without its scripts and styles, as archives often store it. */
  strippedText: string;
  /** For an article with labelled text, the share of that which was found, under each disguise that was tried. */
  recalls: Record<string, number>;
}

export async function* crossValidate(
  pages: LabelledPage[],
  samples: Sample[],
  folds: number,
  disguised: boolean,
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
      const [text, strippedText] = [await extract(html), await extract(stripped)];
      const recalls: Prediction['recalls'] = {};
      if (page.truth.type === 'article' && page.truth.text) {
        recalls['as they are'] = recallOf(text, page.truth.text);
        for (const [name, disguise] of disguised ? Object.entries(DISGUISES) : []) {
          const changed = disguise({ html: stripped, text: page.truth.text });
          recalls[name] = recallOf(await extract(changed.html), changed.text);
        }
      }
      predictions.push({ page, text, strippedText, recalls });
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

/** How many articles lose more than half of their text. A mean hides these. */
export function collapseTable(predictions: Prediction[]): string {
  const articles = predictions.map(({ recalls }) => recalls).filter((recalls) => Object.keys(recalls).length > 0);
  const lines = Object.keys(articles[0] ?? {}).map((name) => {
    const count = articles.filter((recalls) => recalls[name] < 0.5).length;
    return `  ${name.padEnd(18)}${String(count).padStart(6)}`;
  });
  return [`Of ${articles.length} articles, those with recall under 0.5:`, ...lines].join('\n');
}
