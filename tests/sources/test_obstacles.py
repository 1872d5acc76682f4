import pytest

from focuscrawl.extract.obstacles import Obstacle, obstacle
from tests.sources.conftest import advert

CHECK, NOTICE, EMPTY = Obstacle.BOT_CHECK, Obstacle.MAINTENANCE, Obstacle.NO_CONTENT
MENU = "".join(f'<li><a href="/{n}">Part {n}</a></li>' for n in range(12))


def judged(body, status=200, charset="utf-8", **headers):
    headers = {"content-type": f"text/html; charset={charset}"} | headers
    return obstacle(status, lambda name: headers.get(name, ""), body.encode(charset))


@pytest.mark.parametrize(
    ("body", "status", "wanted"),
    [
        ("<title>Just a moment&hellip;</title><script>var long</script>", 200, CHECK),
        ("<p>Please verify you are\n <b>human</b></p>", 404, CHECK),
        ("<script>window._cf_chl_opt={}</script>", 503, CHECK),
        ("<h1>Nur einen Moment…</h1>", 200, CHECK),
        ("<div>访问过于频繁，请稍后再试</div>", 200, CHECK),
        ("<p>We&#8217;ll be back soon!</p>", 200, NOTICE),
        (f"<ul>{MENU}</ul><h1>This site is down for maintenance</h1>", 200, NOTICE),
        ("<h1>ただいまメンテナンス中です</h1>", 200, NOTICE),
        ("", 202, EMPTY),
        ("<html><script>start()</script><body> </body></html>", 202, EMPTY),
        (advert("1"), 202, None),
        ("<h1>Not found</h1>", 404, None),
        ("<h1>Maintenance Technician</h1><p>Do scheduled maintenance. Apply now.</p>", 200, None),
        ("<h1>Careers</h1><p>No openings.</p><script src=recaptcha.js></script>", 200, None),
        (advert("1", "<p>You will build our CAPTCHA: it asks 'are you a robot'.</p>"), 200, None),
        (
            f"<h1>Jobs</h1><ul>{MENU}</ul><p>We will be down for maintenance on Sunday</p>",
            200,
            None,
        ),
        ("<script>" * 20_000 + "<" * 50_000, 200, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_page_that_stands_in_for_another(body, status, wanted):
    assert judged(body, status) is wanted


def test_a_header_or_another_charset_tells_too():
    assert judged(advert("1"), **{"cf-mitigated": "challenge"}) is CHECK
    assert judged("<title>安全验证</title>", charset="gbk") is CHECK
    assert (
        judged('{"note": "down for maintenance"}', **{"content-type": "application/json"}) is None
    )
