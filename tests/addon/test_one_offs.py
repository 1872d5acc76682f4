"""Scrapy's one-off commands work, and keep out of the cluster."""

from tests.addon.project import catalog, ended


def test_in_a_scrapy_redis_project(project, farm, site):
    catalog(site, 2)
    shop = project.folder / "shop.py"
    url = site.url("/")
    shop.write_text(shop.read_text().replace("@returns", f"@url {url}\n        @returns"))
    farm.redis.lpush("shop:start_urls", "waiting")
    commands = {
        "/product/1": ("fetch", "--spider", "shop", url),
        "<GET " + site.url("/product/0"): ("parse", "--spider", "shop", url),
        "status 200": ("shell", url, "-c", "f'status {response.status}'"),
        "Ran 1 contract": ("check", "shop"),
        "jobs\nplain\nrules\nscripted\nshop\n": ("list",),
    }
    running = {printed: project.scrapy(*command) for printed, command in commands.items()}
    for printed, process in running.items():
        assert printed in ended(process)
    assert farm.redis.keys() == [b"shop:start_urls"]


def test_in_focuscrawls_own_project(farm, site):
    site.route("/", '<title>Home</title><p>Welcome. <a href="/about">About</a>')
    site.route("/about", "<title>About us</title><p>We make things.")
    commands = {
        "Welcome.": ("fetch", "--spider", "jobsite", site.url()),
        "status 200": ("shell", "-c", "f'status {response.status}'", site.url()),
        "'About us'": ("parse", "--spider", "website", "-d", "2", site.url()),
        "Ran 0 contracts": ("check",),
    }
    running = {printed: farm.spawn("scrapy", *command) for printed, command in commands.items()}
    for printed, process in running.items():
        assert printed in ended(process)
    assert all("focuscrawl" in hit.headers["User-Agent"] for hit in site.hits)
    assert not farm.redis.keys()
