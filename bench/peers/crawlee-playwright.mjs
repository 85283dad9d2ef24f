// Renders a site with Crawlee's Playwright crawler, and keeps each page in its dataset.
import { LogLevel, log, PlaywrightCrawler } from '@crawlee/playwright';

const [seed, executablePath, inFlight] = process.argv.slice(2);
log.setLevel(LogLevel.ERROR);
let pages = 0;
const crawler = new PlaywrightCrawler({
  minConcurrency: Number(inFlight),
  maxConcurrency: Number(inFlight),
  respectRobotsTxtFile: true,
  launchContext: { launchOptions: { executablePath } },
  async requestHandler({ request, page, enqueueLinks, pushData }) {
    await page.waitForSelector('main p');
    await pushData({ url: request.url, html: await page.content() });
    await enqueueLinks({
      transformRequestFunction: (link) => ({ ...link, uniqueKey: link.url, keepUrlFragment: true }),
    });
    pages++;
  },
});
await crawler.run([seed]);
console.log(JSON.stringify({ pages }));
