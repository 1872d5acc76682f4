"""Parsers and filters in processes of their own."""

from focuscrawl.demo.board import TASK_RULES
from focuscrawl.model.record import JOB_FIELDS
from tests.crawl.test_main_job import facts
from tests.support.waiting import wait_for


def test_split_stages_give_what_inline_gives(full_farm, board):
    farm, site = full_farm, board(jobs=60)
    farm.node()
    inline = farm.run("inline", seeds=[site.url], **TASK_RULES)
    farm.start(seeds=[site.url], stages="split", **TASK_RULES)

    status = wait_for(lambda: (s := farm.status())["crawler"]["status"] == 2 and s, 60)
    assert status["state"] == "running"
    assert status["parser"] == {
        "totalCnt": 0,
        "failCnt": 0,
        "ref": inline["pages"],
        "crawlerStatus": 2,
    }
    assert status["warnings"] == [
        "the parser stage has work and no worker: run `focuscrawl parser`"
    ]

    farm.worker("parser"), farm.worker("parser")
    status = wait_for(lambda: (s := farm.status())["filter"]["parserStatus"] == 2 and s, 60)
    assert (status["records"], status["filter"]["ref"]) == (0, 60)
    assert "the filter stage has work and no worker" in farm.cli("status", "t").stdout

    farm.worker("filter")
    status = farm.wait()
    assert (status["parser"], status["filter"]) == (inline["parser"], inline["filter"])
    names = ("url", *JOB_FIELDS)
    assert facts(farm.records(), names) == facts(farm.records("inline"), names)
