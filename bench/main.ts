// `npm run bench` prints the table. `npm run bench -- NAME` starts one of the runs that are too long for it, or measure no speed.

/** Each is the file of that name in this folder, and reads its own arguments. */
// biome-ignore format: one list
const RUNS = [
  'chunks', 'cluster', 'datasets', 'decontaminate', 'fast', 'fidelity', 'frontier', 'masks', 'nightly', 'parquet', 'render',
  'scale', 'search', 'serve', 'signatures', 'state', 'training', 'walls', 'worst-case',
];

if (RUNS.includes(process.argv[2])) await import(`./${process.argv.splice(2, 1)}.ts`);
else await (await import('./table/index.ts')).printTable(RUNS);
