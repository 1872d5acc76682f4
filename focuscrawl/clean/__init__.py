"""Pure functions that read salaries, dates, experience and education as job sites write them.

The names below are public. The modules beside this file are internal.
"""

from focuscrawl.clean.dates import parse_date
from focuscrawl.clean.education import parse_education
from focuscrawl.clean.experience import Experience, parse_experience
from focuscrawl.clean.salary import Salary, parse_salary

__all__ = [
    "Experience",
    "Salary",
    "parse_date",
    "parse_education",
    "parse_experience",
    "parse_salary",
]
