"""What a node does with a lease, between Scrapy and the frontier."""
