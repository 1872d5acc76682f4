"""Pages that aren't jobs, for the `website` spider: a manual and a shop."""

from typing import NamedTuple

from aiohttp import web

from focuscrawl.demo.board.layout import page, paged


class Doc(NamedTuple):
    path: str
    title: str
    text: str


class Product(NamedTuple):
    sku: str
    name: str
    price: float  # US dollars
    stock: int
    released: str


DOCS = (
    Doc(
        "/docs/",
        "Help for employers",
        "This manual covers posting a job, keeping it up to date and paying for it. "
        "Most employers need only the first page, which takes five minutes to read.",
    ),
    Doc(
        "/docs/posting",
        "Posting a job",
        "Give the job a title that a candidate would search for, and name the city. "
        "A new posting appears at the top of the list on the day after you send it.",
    ),
    Doc(
        "/docs/posting/salaries",
        "Stating a salary",
        "State a range, its currency and the period that it covers. "
        "If you pay more than twelve months a year, say how many, so that offers can be compared.",
    ),
    Doc(
        "/docs/closing",
        "Closing a job",
        "Close a job as soon as it is filled. It leaves the lists and the feeds at once, "
        "and its page then tells visitors that the job is no longer there.",
    ),
    Doc(
        "/docs/billing",
        "Billing",
        "We send one invoice a month, for the postings that were open during that month. "
        "Charities and schools post for free once we have seen their registration.",
    ),
)

_GOODS = {"Desk Lamp": 39, "Notebook": 8, "Office Chair": 349, "Standing Desk": 1190}
PRODUCTS = tuple(
    Product(f"{name[0]}{101 + n}", f"{colour} {name}", price + n + 0.5, n * 7 % 40, released)
    for row, (name, price) in enumerate(_GOODS.items())
    for n, colour in enumerate(("Amber", "Slate", "Ivory"), row * 3)
    for released in [f"2025-{n + 1:02}-15"]
)

routes = web.RouteTableDef()


@routes.get("/docs/{rest:.*}")
async def doc(request: web.Request) -> web.Response:
    found = next((doc for doc in DOCS if doc.path == request.path), None)
    if found is None:
        raise web.HTTPNotFound
    menu = "".join(f'<li><a href="{doc.path}">{doc.title}</a></li>' for doc in DOCS)
    body = f"<article><h1>{found.title}</h1><p>{found.text}</p></article><nav><ul>{menu}</ul></nav>"
    return page(found.title, body)


@routes.get("/products/")
async def products(request: web.Request) -> web.Response:
    shown, pager = paged(PRODUCTS, request.path, request.query, size=5)
    rows = "".join(
        f'<li class="product"><a class="product-link" href="/products/{item.sku}">{item.name}</a> '
        f'<span class="price">US${item.price:,.2f}</span></li>'
        for item in shown
    )
    return page("Shop", f"<h1>Shop</h1><ul>{rows}</ul>{pager}")


@routes.get("/products/{sku}")
async def product(request: web.Request) -> web.Response:
    item = next((item for item in PRODUCTS if item.sku == request.match_info["sku"]), None)
    if item is None:
        raise web.HTTPNotFound
    return page(
        item.name,
        f'<h1>{item.name}</h1><dl><dt>Item</dt><dd class="sku">{item.sku}</dd>'
        f'<dt>Price</dt><dd class="price">US${item.price:,.2f}</dd>'
        f'<dt>Availability</dt><dd class="stock">{item.stock} in stock</dd>'
        f'<dt>Released</dt><dd class="released">{item.released}</dd></dl>'
        '<p><a href="/products/">All products</a></p>',
    )
