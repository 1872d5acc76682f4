import pytest

from focuscrawl.clean.places import find_place, is_place
from focuscrawl.clean.spelling import DATA

BEIJING = ("Beijing", "Beijing", "CN")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("北京", BEIJING),
        ("北京市", BEIJING),
        ("北京·朝阳区", BEIJING),
        ("海淀区中关村大街1号", BEIJING),
        ("Beijing, China", BEIJING),
        ("浦东新区", ("Shanghai", "Shanghai", "CN")),
        ("吉林省长春市", ("Changchun", "Jilin", "CN")),
        ("臺北市內湖區", ("Taipei", None, "TW")),
        ("仙台市", ("Sendai", "Miyagi", "JP")),
        ("Portland, OR", ("Portland", "Oregon", "US")),
        ("Portland, Maine", ("Portland", "Maine", "US")),
        ("Portland", ("Portland", None, "US")),
        ("San Diego", ("San Diego", "California", "US")),
        ("80331 München", ("Munich", "Bavaria", "DE")),
        ("Köln, DE", ("Cologne", "North Rhine-Westphalia", "DE")),
        ("Wilmington, DE", ("Wilmington", "Delaware", "US")),
        ("Cambridge, MA", ("Cambridge", "Massachusetts", "US")),
        ("Milano (MI)", ("Milan", "Lombardy", "IT")),
        ("US-CA-San Jose", ("San Jose", "California", "US")),
        ("12 Washington Street, Boston, MA", ("Boston", "Massachusetts", "US")),
        ("London, Paris, Berlin", ("London", "England", "GB")),
        ("Remote; London, ON", ("London", "Ontario", "CA")),
        ("Ontario, Canada", (None, "Ontario", "CA")),
        ("Remote - US", (None, None, "US")),
        ("Washington", (None, None, "US")),
        ("Georgia", None),
        ("Troll", None),
        ("Sophia Antipolis, France", (None, None, "FR")),
        ("CR, Asuncion De Belen", (None, None, "CR")),
        ("Berlin-Mitte", ("Berlin", "Berlin", "DE")),
        ("Home Office", None),
    ],
)
def test_first_place_of_a_location(text, place):
    assert find_place(text) == place


def test_a_known_country_breaks_ties_and_overrules_nothing():
    assert find_place("Cambridge") == ("Cambridge", None, None)
    assert find_place("Cambridge", "GB") == ("Cambridge", "England", "GB")
    assert find_place("Cambridge, MA", "GB").country == "US"
    assert find_place("Paris", "US").country == "FR"


def test_a_scrap_is_a_place_only_if_it_is_little_else():
    assert all(map(is_place, ["San Diego", "Wednesbury WS10", "Smallville, TX", "深圳-南山区"]))
    assert not any(map(is_place, ["Troll", "Full time", "Boston Consulting Group", "北京大学"]))


def test_the_table_is_small():
    assert sum(file.stat().st_size for file in DATA.iterdir()) < 10 * 2**20
