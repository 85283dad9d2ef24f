// Fetches a site with Crawlee, and keeps each page in its dataset.
import { CheerioCrawler, LogLevel, log } from '@crawlee/cheerio';

const [seed, inFlight] = process.argv.slice(2);
log.setLevel(LogLevel.ERROR);
const crawler = new CheerioCrawler({
  minConcurrency: Number(inFlight),
  maxConcurrency: Number(inFlight),
  maxRequestRetries: 0,
  respectRobotsTxtFile: true,
  async requestHandler({ request, body, enqueueLinks, pushData }) {
    await pushData({ url: request.url, html: body.toString() });
    await enqueueLinks();
  },
});
const start = performance.now();
await crawler.run([seed]);
console.log(JSON.stringify({ seconds: { crawl: (performance.now() - start) / 1000 } }));
