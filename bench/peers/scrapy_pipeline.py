"""Fetches a site with Scrapy. Unless the mode is `fetch`, it also takes each page's text and deduplicates with datasketch."""
import json
import sys
import time
from urllib.parse import urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

seed, in_flight, mode = sys.argv[1:]
counts = {"exported": 0}

if mode == "Trafilatura":
    import trafilatura
if mode != "fetch":
    from datasketch import MinHashLSH
    from datasketch_signatures import signature

    index = MinHashLSH(threshold=0.8, num_perm=128)


def document(response):
    if mode == "Trafilatura":
        text = trafilatura.extract(response.text, url=response.url) or ""
    else:
        text = response.xpath("string(//body)").get()
    if len(text) <= 200:
        return None
    minhash = signature(text)
    if index.query(minhash):
        return None
    index.insert(response.url, minhash, check_duplication=False)
    counts["exported"] += 1
    return {"url": response.url, "text": text}


class Site(scrapy.Spider):
    name = "site"
    start_urls = [seed]
    links = LinkExtractor(allow_domains=[urlsplit(seed).netloc])

    def parse(self, response):
        yield document(response) if mode != "fetch" else {"url": response.url, "html": response.text}
        yield from response.follow_all(self.links.extract_links(response))


process = CrawlerProcess({
    "CONCURRENT_REQUESTS": int(in_flight),
    "CONCURRENT_REQUESTS_PER_DOMAIN": int(in_flight),
    "DOWNLOAD_DELAY": 0,
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "FEEDS": {"pages.jsonl": {"format": "jsonlines"}},
})
process.crawl(Site)
start = time.perf_counter()
process.start()
print(json.dumps({**counts, "seconds": {"crawl": time.perf_counter() - start}}))
