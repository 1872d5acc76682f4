"""The sitemap way: job pages in the sitemaps and feeds of a site whose links gave too little."""

from focuscrawl.extract import indexes, signs
from focuscrawl.extract.discover import budget, hosts, words
from focuscrawl.extract.discover.addresses import Address, spaced
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.ways.finds import Finds, JobPage
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link, Way

MAX_SITEMAPS = 200  # that are named for jobs, from one index
MAX_OTHER_SITEMAPS = 8  # below robots.txt, in all
MAX_GUESSES = 20  # pages that only their titles or "careers" in their URLs speak for


def applies(link: Link) -> bool:
    """Whether the link is to a sitemap or feed that the crawl chose, and not the user."""
    return link.way is Way.SITEMAP and link.kind in (Kind.SITEMAP, Kind.FEED)


def read(page: JobPage, finds: Finds) -> None:
    doc, link, listing = page.doc, page.link, finds.listing
    try:
        entries, is_index = indexes.entries_of(doc)
    except PageError:  # many sites answer any path with a page
        return
    site = Address(doc.url).site
    addresses = {url: Address(url) for url in entries}
    if is_index:
        _sitemaps(link, addresses, listing)
    else:
        is_feed = doc.root_name in ("rss", "feed", "rdf")
        own = {url: a for url, a in addresses.items() if is_feed or a.site == site}
        _pages(link, own or addresses, entries, listing)
    for child in listing.links:
        child.hints = link.hints


def _named_for_jobs(address: Address) -> bool:
    name = spaced(f"{address.path} {' '.join(address.query.values())}")
    return bool(words.JOB_NAME.search(name) or words.CAREERS_NAME.search(name))


def _is_taxonomy(address: Address) -> bool:
    name = spaced(address.path.rpartition("/")[2]).replace("sitemap", "")
    return bool(words.OTHER_NAME.search(name) or "taxonom" in name or "image" in name)


def _sitemaps(link: Link, addresses: dict[str, Address], listing: Listing) -> None:
    state = link.state or {}
    level = state.get("level", 0) + 1
    if level > 3:
        return
    useful = [url for url, address in addresses.items() if not _is_taxonomy(address)]
    named = [url for url in useful if _named_for_jobs(addresses[url])]
    room = state.get("room", MAX_OTHER_SITEMAPS)
    # robots.txt names indexes, any of which may hold the jobs' sitemap.
    others = [url for url in useful if url not in named][:room] if level == 1 or not named else []
    if len(named) > MAX_SITEMAPS:
        listing.signs.append(signs.cut_off(link.url, "sitemaps of jobs"))
    for url in (*named[:MAX_SITEMAPS], *others):
        passed = {"level": level, "room": room // max(1, len(others))}
        listing.links.append(
            Link(url, Kind.SITEMAP, link.depth, way=Way.SITEMAP, state=state | passed)
        )


def _pages(
    link: Link, addresses: dict[str, Address], titles: dict[str, str], listing: Listing
) -> None:
    """Each page is read as one that may or may not hold a job."""
    tenant = (link.state or {}).get("tenant")
    if tenant:
        addresses = {url: a for url, a in addresses.items() if hosts.has_tenant(url, tenant)}
    own = Address(link.url)
    all_jobs = _named_for_jobs(own)
    jobs, guesses, entrances = [], [], []
    for url, address in addresses.items():
        if words.FILE.search(address.path[-8:].lower()) or address.action:
            continue
        title = (titles[url] or spaced(address.path.rpartition("/")[2]).replace("-", " ")).lower()
        in_careers = address.job or (address.careers and not address.other) or own.careers_host
        is_one = address.has_id or words.is_role(title) or address.path.count("/") > 1
        if all_jobs or (in_careers and is_one and not address.other and not words.is_facet(title)):
            jobs.append(url)
        elif words.is_notice(title) or (words.is_role(title) and not address.other):
            guesses.append(url)
        elif in_careers:
            entrances.append(url)
    depth = link.depth + 1
    for url in jobs or guesses[:MAX_GUESSES]:
        listing.links.append(Link(url, depth=depth, way=Way.SITEMAP, state={indexes.LEAF: True}))
    for url in entrances[:3]:  # a careers page that no menu links to
        trail = [10, 1, True]
        listing.links.append(Link(url, Kind.PAGE, depth, budget.LIKELY, state={"trail": trail}))
    listing.way = Way.SITEMAP if jobs else None
