// Signs the texts of a JSONL file with the minhash package: 128 values over 5-word shingles.
import { readFileSync } from 'node:fs';
import minhash from 'minhash';

const texts = readFileSync(process.argv[2], 'utf8')
  .trim()
  .split('\n')
  .map((row) => JSON.parse(row).text);
const start = process.cpuUsage();
const signatures = texts.map((text) => {
  const words = text.toLowerCase().match(/\w+/g);
  const signature = new minhash.Minhash({ numPerm: 128 });
  for (let at = 0; at + 5 <= words.length; at++) signature.update(words.slice(at, at + 5).join(' '));
  return signature;
});
const { user, system } = process.cpuUsage(start);
console.log(JSON.stringify({ texts: signatures.length, cpuSeconds: (user + system) / 1e6 }));
