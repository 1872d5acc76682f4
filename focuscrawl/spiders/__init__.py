"""The spiders. `FocusSpider` is public, as `focuscrawl.FocusSpider`."""
