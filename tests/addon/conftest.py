import pytest

from tests.addon.project import Project


@pytest.fixture
def project(farm, tmp_path):
    return Project(farm, tmp_path)
