// MinHash signatures on one core, tokenising included: corpusmill against datasketch and the minhash package.
import { join } from 'node:path';
import { SIGNATURE_WORDS, sign } from '../pipeline/dedup/minhash.ts';
import { hashTokens } from '../pipeline/dedup/tokens.ts';
import { prose, writeRows } from './support/generate.ts';
import { measure, requireEqual, scratch } from './support/measure.ts';
import { nodePeer, pythonPeer } from './support/peers.ts';

const TEXTS = 20_000;
/** The minhash package would take minutes over them all. */
const FEW_TEXTS = 500;

const folder = scratch();
// Through JSON, so that the strings are laid out as those that the sign unit reads.
const texts: string[] = JSON.parse(JSON.stringify(Array.from({ length: TEXTS }, (_, number) => prose(number))));
const megabytes = (count: number): number => texts.slice(0, count).reduce((sum, text) => sum + text.length, 0) / 1e6;

const signatures = new Uint32Array(TEXTS * SIGNATURE_WORDS);
const start = process.cpuUsage();
for (const [number, text] of texts.entries()) sign(hashTokens(text), signatures.subarray(number * SIGNATURE_WORDS));
const { user, system } = process.cpuUsage(start);
const ours = megabytes(TEXTS) / ((user + system) / 1e6);
console.log(
  `corpusmill  ${ours.toFixed(1).padStart(7)} MB/s  ${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MiB`,
);

for (const [name, command, count] of [
  ['datasketch', pythonPeer('datasketch_signatures.py'), TEXTS],
  ['minhash', nodePeer('minhash.mjs', 'minhash'), FEW_TEXTS],
] as const) {
  await writeRows(join(folder, 'texts.jsonl'), count, (number) => texts[number]);
  const { result, peakMiB } = await measure<{ texts: number; cpuSeconds: number }>([...command, 'texts.jsonl'], folder);
  requireEqual(`Texts signed by ${name}`, result.texts, count);
  const theirs = megabytes(count) / result.cpuSeconds;
  console.log(
    `${name.padEnd(11)} ${theirs.toFixed(2).padStart(7)} MB/s  ${peakMiB.toFixed(0)} MiB; corpusmill is ${(ours / theirs).toFixed(0)}× as fast`,
  );
}
