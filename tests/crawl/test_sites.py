"""A seed file's columns and `sites`, in a run and in a re-parse."""

import re

import pytest

from focuscrawl.manager import control
from focuscrawl.taskfile.files import parse_task

TASK = """\
name: t
stages: {stages}
seed_file: seeds.csv
limits: {{delay: 0}}
list: {{links: a.job}}
detail: {{fields: {{title: h1}}}}
sites:
  127.0.0.2:
    list: {{links: a.other}}
    detail: {{fields: {{title: {title}}}}}
    limits: {{delay: 0.3}}
  127.0.0.3: {{limits: {{max_pages: 3}}}}
"""


@pytest.mark.parametrize("stages", ["inline", "split"])
def test_a_site_has_its_own_rules_and_limits(farm, site, stages):
    def add(title):
        task, warnings = parse_task(TASK.format(stages=stages, title=title), "t", farm.config.home)
        control.add_task(farm.cluster, task)
        assert warnings == []

    def titles(company):
        return sorted(r["title"] for r in farm.records() if r["source_company"] == company)

    jobs = "".join(f'<a class="job" href="/job/{n}">x</a>' for n in range(4))
    others = "".join(f'<a class="other" href="/job/{n}">x</a>' for n in range(5, 9))
    # The second site's rules follow it to another host.
    site.route("/", f'{jobs}{others}<a class="other" href="{site.url("/job/9", 4)}">x</a>')
    page = "<h1>Cook {0}</h1><h2>Baker {0}</h2><h3>Porter {0}</h3>"
    site.route(re.compile(r"/job/(\d)"), lambda request: page.format(request.match[1]))
    rows = "".join(f"{name},{site.url('/', host)}\n" for host, name in enumerate("ABC", 1))
    (farm.config.home / "seeds.csv").write_text(f"Company,URL\n{rows}")
    add("h2")
    farm.spawn("scrapy", "crawl", "jobsite")
    for stage in ("parser", "filter") if stages == "split" else ():
        farm.spawn("focuscrawl", stage)
    farm.run()

    assert titles("A") == [f"Cook {n}" for n in range(4)]
    assert titles("B") == [f"Baker {n}" for n in range(5, 10)]
    assert len(titles("C")) == 2
    assert all(record["company"] == record["source_company"] for record in farm.records())
    moments = [hit.time for hit in site.hits if hit.host == 2 and hit.path.startswith("/job")]
    assert moments[-1] - moments[0] >= 3 * 0.3 * 0.8

    if stages == "inline":
        add("h3")
        farm.cli("reparse", "t")
        assert (titles("A")[0], titles("B")[0]) == ("Cook 0", "Porter 5")
