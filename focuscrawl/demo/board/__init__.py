"""A small job board with known answers, for the demo, the examples and the tests.

    python -m focuscrawl.demo.board --port 8800 --jobs 60

Host n answers on 127.0.0.n with its own share of the jobs. Lists hold 20 jobs a page, and are
empty past their end. Every company and job is invented.

The board itself, which `TASK_RULES` reads:

    /  /about  /company/ID   pages with no job on them
    /jobs?page=N             `a.job-link` in `li.job` rows, `nav.pager a`, a `.total`
    /job/ID                  Chinese or English, with or without JSON-LD, with ETag and
                             Last-Modified. Ids start at 1 and skip every fifth number.
    /job/2                   is in GBK
    /job/3                   answers 503 the first time
    /job/5                   is the first list's dead link
    /robots.txt              forbids /private/, which every page links to

Other ways to the same jobs. The pages above link to none of them but /login:

    /search                  `q`, `city` and `page`, by GET or as a POSTed form
    /search-gbk              the same, with the query and the page in GBK
    /sitemap.xml             an index, named in robots.txt, of a plain part and a gzipped part
    /feed.rss  /feed.atom    every job
    /api/jobs                {"total", "jobs", "next_token"}; takes `page` (from 1), `offset` (from
                             0) or `token`, and `limit`, `q` and `city`, by GET or as POSTed JSON
    /api/job/ID              one job as JSON
    /app/jobs?page=N         the API's reply inside `script#page-data`
    /js/more                 a list made by JavaScript, with `button.load-more`
    /js/scroll               the same with infinite scroll
    /login                   a form with `username`, `password` and a hidden `csrf`
    /members/jobs?page=N     after a login as USERNAME with PASSWORD; else a redirect to /login
    /members/job/ID          likewise. Members' pages have `.logout`.

Not jobs:

    /docs/                   linked pages of documentation (`DOCS`)
    /products/?page=N        `a.product-link` and `nav.pager a` (`PRODUCTS`)
    /products/SKU            `h1`, `.sku`, `.price`, `.stock` and `.released`

`employers.Employers` serves ten employers' own sites of the main kinds, for `demo --employers`
and the tutorial.
"""

from focuscrawl.demo.board.catalog import DOCS, PRODUCTS
from focuscrawl.demo.board.members import PASSWORD, USERNAME
from focuscrawl.demo.board.pages import TASK_RULES
from focuscrawl.demo.board.server import Board, Hit

__all__ = ["DOCS", "PASSWORD", "PRODUCTS", "TASK_RULES", "USERNAME", "Board", "Hit"]
