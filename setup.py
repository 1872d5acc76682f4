"""For `scrapyd-deploy`, which builds its egg through this file. All else is in pyproject.toml."""

from setuptools import setup

setup()
