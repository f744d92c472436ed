"""Scrapy's ImagesPipeline over a file of URLs."""

import sys
from pathlib import Path

from scrapy import Spider, signals
from scrapy.crawler import CrawlerProcess


class Photos(Spider):
    name = "photos"

    async def start(self):
        urls = Path(sys.argv[1]).read_text().split()
        for start in range(0, len(urls), 400):
            yield {"image_urls": urls[start : start + 400]}
            # Given every item at once, the pipeline stores only a part of the photos.
            await self.crawler.signals.wait_for(signals.item_scraped)


process = CrawlerProcess(
    {
        "ITEM_PIPELINES": {"scrapy.pipelines.images.ImagesPipeline": 1},
        "IMAGES_STORE": "images",
        "CONCURRENT_REQUESTS": 64,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
)
process.crawl(Photos)
process.start()
