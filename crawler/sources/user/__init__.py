"""A user's own Scrapy spider, run by `crawl spider`."""
