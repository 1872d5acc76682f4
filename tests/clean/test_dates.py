from datetime import UTC, datetime

import pytest

from focuscrawl.clean import parse_date

NOW = datetime(2026, 3, 15, 12, tzinfo=UTC)
TABLE = """
2025-10-25T23:01:35-07:00 | en | 2025-10-25
1773547200000 | en | 2026-03-15
Mon Jul 07 00:00:00 UTC 2025 | en | 2025-07-07
March 3rd, 2026 | en | 2026-03-03
03-Feb-26 | en | 2026-02-03
02/03/2026 | en-GB | 2026-03-02
02/03/2026 | en-US | 2026-02-03
4 December by Acme | en | 2025-12-04
Closes 20 April | en | 2026-04-20
3. März 2026 | de | 2026-03-03
1er février 2026 | fr | 2026-02-01
5 de enero de 2026 | | 2026-01-05
12 февраля | ru | 2026-02-12
11-20发布 | zh | 2025-11-20
114/12/01 | zh-TW | 2025-12-01
2026년 3월 2일 | ko | 2026-03-02
Listed twenty one days ago | en | 2026-02-22
13 hours ago | en | 2026-03-14
a month ago | en | 2026-02-15
Posted Yesterday | en | 2026-03-14
3d | en | 2026-03-12
vor einer Woche | de | 2026-03-08
il y a 2 mois | fr | 2026-01-15
hace 4 días | es | 2026-03-11
há 2 semanas | pt | 2026-03-01
před 3 dny | cs | 2026-03-12
неделю назад | ru | 2026-03-08
för 2 dagar sedan | sv | 2026-03-13
5 gün önce | tr | 2026-03-10
发布于 09:30 | zh | 2026-03-15
2 days ago by May 5 Ltd | en | 2026-03-13
三天前 | zh | 2026-03-12
前天 10:30 | zh | 2026-03-13
3일 전 | ko | 2026-03-12
30+ days ago | en | None
il y a plus de 30 jours | fr | None
3天内 | zh | None
1970-01-01 | en | None
2026-02-30 | en | None
Apply now | en | None
"""


@pytest.mark.parametrize("row", TABLE.strip().splitlines())
def test_day(row):
    text, lang, wanted = (part.strip() for part in row.split("|"))
    assert str(parse_date(text, NOW, lang or None)) == wanted
