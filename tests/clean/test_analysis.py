"""The fields that are worked out for analysis, and values that used to be taken wrongly."""

from datetime import UTC, datetime

import pytest

from focuscrawl.clean import parse_salary
from focuscrawl.clean.job import clean_job
from focuscrawl.clean.skills import find_skills

NOW = datetime(2026, 12, 20, tzinfo=UTC)


def job(lang="en", url="http://a.test/", **raw):
    return clean_job({"title": "Cook", **raw}, url, NOW, lang)[0]


def values(fields, *names):
    return tuple(fields[name] for name in names)


@pytest.mark.parametrize(
    ("raw", "place"),
    [
        ({"location": "北京·朝阳区"}, ("Beijing", "Beijing", "CN")),
        ({"location": "Portland, ME"}, ("Portland", "Maine", "US")),
        ({"location": "München; Wien"}, ("Munich", "Bavaria", "DE")),
        ({"location": "Cambridge", "country": "United Kingdom"}, ("Cambridge", "England", "GB")),
        ({"location": "Cambridge", "url": "http://a.co.uk/"}, ("Cambridge", "England", "GB")),
        ({"location": "York", "salary": "£30,000"}, ("York", "England", "GB")),
        ({"location": "Remote", "country": "ca"}, (None, None, "CA")),
        ({"location": "Remote", "url": "http://a.co.uk/"}, (None, None, None)),
        ({"location": "Paris, France", "country": "US"}, ("Paris", "Île-de-France", "FR")),
    ],
    ids=ascii,
)
def test_place(raw, place):
    assert values(job(**raw), "city", "region", "country") == place


@pytest.mark.parametrize(
    ("salary", "location", "lang", "currency"),
    [
        ("$90,000", "Austin, TX", "en-CA", "USD"),
        ("$90,000", "Toronto, Canada", "en", "CAD"),
        ("$90,000 USD", "Toronto, Canada", "en", "USD"),
        ("$90,000", "Toronto, Canada; Austin, TX", "en", None),
        ("$90,000", "USA, Canada", "en", None),
        ("$90,000", "Berlin, Germany", "en", None),
        ("$90,000", "Guadalajara, Mexico", "en", None),
        ("$90,000", "Guadalajara, México", "es", "MXN"),
        ({"min": 90000, "currency": "$"}, "Sydney, Australia", "en", "AUD"),
        ("45 000 kr", "Oslo", "en", "NOK"),
        ("¥6,000,000", "Tokyo", "en", "JPY"),
        ("¥30,000", "Shanghai", "en", "CNY"),
        ("90,000", "Austin, TX", "en", None),
        ("90,000 Canadian dollars", "Austin, TX", "en", "CAD"),
    ],
    ids=ascii,
)
def test_the_country_settles_a_shared_sign(salary, location, lang, currency):
    assert job(lang, salary=salary, location=location)["salary_currency"] == currency


@pytest.mark.parametrize(
    ("salary", "period", "low", "high"),
    [
        ("£15.50 per hour", "hour", 32240, 32240),
        ("€400-500 per day", "day", 104000, 130000),
        ("up to £600 a week", "week", None, 31200),
        ("15-20k元·14薪", "month", 210000, 280000),
        ("€2.000 per month", "month", 24000, 24000),
        ("€1.800 x 14 mensilità", None, 25200, 25200),
        ("$120k - $150k", None, 120000, 150000),
        ("$18 - $22", None, 37440, 45760),
        ("£14.50 + 28 days holiday per year", None, 30160, 30160),
        ("£14.50, 25 days annual leave and an annual bonus", None, 30160, 30160),
        ("£30,000 + bonus per annum", "year", 30000, 30000),
        ("₹1.6+ LPA", "year", 160000, None),
        ("Perm, part of £30,000", None, 30000, 30000),
        ("$5,000", None, None, None),
        ("£30 - £40", None, None, None),
        ("$40 per session", None, None, None),
        ("120,000", None, None, None),
        ("$25 per year", "year", None, None),
        ("$120,000 per hour", "hour", None, None),
        ({"min": 30, "currency": "USD", "period": "PER_VISIT"}, None, None, None),
        ("KWD 850.000 per month", "month", 10200, 10200),
        ("KD 1.200 per month", "month", 14400, 14400),
        ("950,000 TND par mois", "month", 11400, 11400),
        ("JOD 60.000 per year", "year", 60000, 60000),
        ("BHD 2.500 per hour", "hour", 5200, 5200),
    ],
    ids=ascii,
)
def test_yearly_pay(salary, period, low, high):
    fields = job(salary=salary, location="Austin, TX")
    names = "salary_period", "salary_year_min", "salary_year_max"
    assert values(fields, *names) == (period, low, high)


def test_parse_salary_alone_settles_nothing():
    salary = parse_salary("$120k - $150k")
    assert (salary.currency, salary.period) == (None, None)


@pytest.mark.parametrize(
    ("raw", "workplace", "remote"),
    [
        ({"workplace": "Hybrid", "remote": True}, "hybrid", False),
        ({"workplace": "ON_SITE"}, "onsite", False),
        ({"workplace": "遠端"}, "remote", True),
        ({"remote": "TELECOMMUTE"}, "remote", True),
        ({"remote": True, "title": "Cook (Hybrid)"}, "hybrid", False),
        ({"remote": False}, None, False),
        ({"remote": False, "location": "Leeds (on-site)"}, "onsite", False),
        ({"location": "Leeds (2 days remote)"}, "hybrid", False),
        ({"location": "Leeds, partly remote"}, "hybrid", False),
        ({"location": "Leeds, three days a week in the office"}, "hybrid", False),
        ({"location": "Köln, bis zu 60% Homeoffice"}, "hybrid", False),
        ({"location": "Lyon, télétravail 2 jours"}, "hybrid", False),
        ({"location": "上海，每周远程2天"}, "hybrid", False),
        ({"location": "Leeds, 5 days on site"}, "onsite", False),
        ({"location": "100% remote"}, "remote", True),
        ({"location": "Remote or hybrid"}, "remote", True),
        ({"location": "Hybrid or on-site"}, None, False),
        ({"location": "Leeds"}, None, None),
    ],
    ids=ascii,
)
def test_workplace(raw, workplace, remote):
    assert values(job(**raw), "workplace", "remote") == (workplace, remote)


@pytest.mark.parametrize(
    ("level", "titles"),
    [
        ("intern", "Marketing Intern|Werkstudent (m/w/d)|算法實習生|CEO Office Intern"),
        ("junior", "Jr. Developer|Graduate Engineer|Junior Art Director|初级会计"),
        ("senior", "Sr. Analyst|Senior Sales Executive|Staff Software Engineer|资深Java开发"),
        ("lead", "Tech Lead|Head of Data|Senior Team Leader|Teamleiter Lager|仓库主管"),
        ("executive", "CFO|Senior Vice President|Director of Sales|市场总监"),
        (None, "Account Executive|Executive Assistant to the CEO|Lead Generation Specialist"),
        (None, "Senior Living Cook|Junior/Senior Developer|Internal Auditor|Staff Nurse"),
        (
            None,
            "总经理助理|高级中学教师",
        ),
    ],
    ids=ascii,
)
def test_seniority_in_a_title(level, titles):
    found = {title: job(title=title)["seniority"] for title in titles.split("|")}
    assert found == dict.fromkeys(found, level)


def test_seniority_by_a_label():
    labels = ("Entry level", "Executive", "Mid-Senior level", "Not Applicable")
    assert [job(seniority=text)["seniority"] for text in labels] == [
        "junior",
        "executive",
        None,
        None,
    ]
    assert job(employment_type="INTERN")["seniority"] == "intern"


@pytest.mark.parametrize(
    ("text", "skills"),
    [
        ("We use Python3, Go and postgres on k8s.", "Go|Kubernetes|PostgreSQL|Python"),
        ("C/C++, C# or .NET; node.js", ".NET|C|C#|C++|Node.js"),
        ("Experience with R. Advanced Excel skills.", "Excel|R"),
        ("Confident with word and excel.", "Excel|Word"),
        ("You must know Excel and have a car.\n- R\n- Teamwork", "Excel|R"),
        ("Speak with Julia. Ready to Excel? Vitamin C, Outlook.com", ""),
        ("Go Developer", "Go"),
        ("Gute Excel-Kenntnisse", "Excel"),
        ("React Native and JavaScript", "JavaScript|React Native"),
        ("熟練使用excel，熟悉Go语言和機器學習", "Excel|Go|Machine learning"),
        ("Go above and beyond. You will excel in R&D, and react with swift action.", ""),
        ("Excel in a Series C firm. A Go-getter with C1 German, from Spring 2027.", ""),
        ("You know SQL and excel in a team.\nGo the extra mile.", "SQL"),
        ("Skills:\n- Python\n- Go\n- Go beyond", "Go|Python"),
        ("Mail jobs@python.org or see acme.net. Don't sap our C端 energy. Pay: 80,000 CAD", ""),
    ],
    ids=ascii,
)
def test_skills(text, skills):
    assert "|".join(find_skills(text)) == skills


def test_a_tasks_own_skills():
    text = "会开叉车，有Führerschein. Sourdough, SAP and postgres; it works."
    own = ("叉车", "führerschein", "sourdough", "IT", "Postgres")
    assert find_skills(text, own) == ["führerschein", "Postgres", "SAP", "sourdough", "叉车"]


def test_the_employers_name_is_no_skill():
    fields = job(title="Java Developer", company="Shopify Inc.", description="Join Shopify.")
    assert (fields["skills"], job()["skills"]) == (["Java"], [])


def test_reference():
    assert [job(reference=v)["reference"] for v in ("#R-101", 4711, "n/a")] == [
        "R-101",
        "4711",
        None,
    ]


@pytest.mark.parametrize(
    ("text", "lang", "day"),
    [
        ("1405/09/12", "fa", "2026-12-03"),
        ("۱۴۰۳/۱۲/۳۰", "fa-IR", "2025-03-20"),
        ("1405-09-12", "en", None),
        ("1448/06/23", "ar", None),
        ("2569-12-03", "th", "2026-12-03"),
        ("2083-08-17", "ne", None),
        ("2083-08-17", "en", None),
        ("2019-03-24", "am", None),
    ],
    ids=ascii,
)
def test_another_calendars_year_is_not_stored_as_ours(text, lang, day):
    assert job(lang, date_posted=text)["date_posted"] == day


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("At least 8 years in finance.\n2 years of experience with SAP.", None),
        ("5年以上后端开发。2年以上容器经验。", None),
        ("Trading for 12+ years.\n2 years of experience with SAP.", 2),
    ],
    ids=ascii,
)
def test_a_side_skills_years_are_not_the_requirement(text, years):
    assert job(description=text)["experience_min"] == years
