"""The monitor's pages. Each works without its script."""

from fastapi import APIRouter

from focuscrawl.web.pages import editor, home, records, runs, sources, start

router = APIRouter()
# The last has `/tasks/{name}/{action}`, which would take the others' forms.
for _part in (home, start, editor, records, sources, runs):
    router.include_router(_part.router)
