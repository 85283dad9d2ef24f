// Three detectors, each of which fails on other languages. A detector is loaded when a text first needs it.

import type { LanguageIdentifier } from 'cld3-asm';
import type { FastTextModel } from 'fasttext.wasm.js';
import { isoCode } from '../../corpus/records/language-codes.ts';

/** Languages with their probabilities, the likeliest first. */
export type Guesses = [code: string, probability: number][];

/** fastText has the codes of Wikipedia's editions. Serbo-Croatian is left to its three members. */
const WIKIPEDIA_CODES: Record<string, string | undefined> = { als: 'gsw', bh: 'bho', eml: 'egl', sh: 'und' };
/** franc gives distances. A language that scores this much below another is e times less likely. */
const FRANC_STEP = 0.01;

let fastText: Promise<FastTextModel> | undefined;
let cld3: Promise<LanguageIdentifier> | undefined;

function coded(guesses: Guesses): Guesses {
  return guesses.flatMap(([name, probability]): Guesses => {
    const code = isoCode(name);
    return code ? [[code, probability]] : [];
  });
}

/** The quickest, and unsure where it is wrong. */
export async function askFastText(sample: string): Promise<Guesses> {
  fastText ??= import('fasttext.wasm.js').then(async ({ getLIDModel }) => (await getLIDModel()).load());
  const found = (await fastText).predict(sample.toLowerCase(), 4, 0);
  const guesses = Array.from({ length: found.size() }, (_, at): Guesses[number] => {
    const [probability, label] = found.get(at);
    const name = label.replace('__label__', '');
    return [WIKIPEDIA_CODES[name] ?? name, Math.min(1, probability)];
  });
  // The list lives in WebAssembly's memory, where no garbage is collected.
  (found as unknown as { delete(): void }).delete();
  return coded(guesses);
}

/** Good at close relatives, but just as sure of a language that it does not know. */
export async function askCld3(sample: string): Promise<Guesses> {
  cld3 ??= import('cld3-asm').then(async ({ loadModule }) => (await loadModule()).create(0, 1000));
  const { language, probability } = (await cld3).findLanguage(sample);
  return coded([[language, probability]]);
}

/** The slowest, with the most languages. */
export async function askFranc(sample: string): Promise<Guesses> {
  const { francAll } = await import('franc-all');
  // Montenegrin would only take a share from Serbian, Croatian and Bosnian.
  const scores = francAll(sample, { ignore: ['cnr'] }).slice(0, 20);
  const odds = scores.map(([, score]) => Math.exp((score - 1) / FRANC_STEP));
  const total = odds.reduce((sum, each) => sum + each);
  return coded(scores.map(([name], at) => [name, odds[at] / total]));
}
