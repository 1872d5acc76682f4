import pytest

from focuscrawl.clean import Experience, parse_education, parse_experience
from focuscrawl.clean.education import education_in
from focuscrawl.clean.experience import experience_in

YEARS = {
    (3, 5): ["3-5年", "three to five years", "3 à 5 ans", "От 3 до 5 лет", "3 - 5 Yrs"],
    (2, None): ["两年以上", "2+ yrs", "mind. 2 Jahre", "at least two (2) years", "경력 2년 이상"],
    (0, 1): ["1年以内", "Less than a year", "moins de 1 an"],
    (0.5, None): ["6 months of experience", "半年以上"],
    (0, None): ["经验不限", "无需经验", "No experience required", "Без опыта"],
    (0, 0): ["应届毕业生", "Fresher"],
    None: ["", "Senior", "4天/周 6个月", "18 years old", "Experience not specified", "2019"],
}
LEVELS = {
    "none": ["不限", "學歷不拘", "No degree required", "学歴不問"],
    "middle_school": ["初中", "Junior high school", "Realschulabschluss"],
    "high_school": ["High school diploma or GED", "中技", "Abitur", "MBO", "高職、大學"],
    "associate": ["大专", "Bac+2", "Diploma", "Associate's or Bachelor's degree"],
    "bachelor": ["统招本科", "B.Tech/B.E.", "HBO", "UG: Any Graduate PG: Doctorate Not Required"],
    "master": ["硕士研究生", "MSc or PhD", "Bac +5", "postgraduate degree", "Laurea magistrale"],
    "doctorate": ["博士研究生", "Ph.D."],
    None: ["", "Other", "其他"],
}


@pytest.mark.parametrize(("text", "years"), [(t, k) for k, texts in YEARS.items() for t in texts])
def test_experience(text, years):
    assert parse_experience(text) == (years and Experience(*years))


@pytest.mark.parametrize(("text", "level"), [(t, k) for k, texts in LEVELS.items() for t in texts])
def test_education(text, level):
    assert parse_education(text) == level


@pytest.mark.parametrize(
    ("text", "years", "level"),
    [
        ("- 3+ years of experience\n- bachelor's degree in physics", (3, None), "bachelor"),
        ("1、本科及以上学历，3-5年开发经验；硕士优先", (3, 5), "bachelor"),
        ("we have 12 years of experience. a high degree of care. scrum master", None, None),
        (
            "5 years of experience in c.\n2 years experience in go. phd preferred",
            (5, None),
            None,
        ),
        ("10+ years building systems.\n2+ years of experience with go.", (10, None), None),
        ("2 years of experience with go.\n8 years of experience in all.", None, None),
        ("5 years of experience, or 3 years of experience and a licence.", None, None),
        ("具有物理学或相关学科的博士学位，年龄35岁以下", None, "doctorate"),
    ],
)
def test_a_description_counts_only_when_it_is_plain(text, years, level):
    assert (experience_in(text), education_in(text)) == (years and Experience(*years), level)
