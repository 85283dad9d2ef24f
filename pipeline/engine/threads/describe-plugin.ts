// The entry point of a thread that loads one plug-in, and says what it holds.
import { parentPort, workerData } from 'node:worker_threads';
import { loadPlugin } from '../../plugins/load.ts';

parentPort?.postMessage((await loadPlugin(workerData.path, workerData.hash)).record);
