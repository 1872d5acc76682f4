"""Alerts, to a mail server and a chat's webhook on loopback."""

import email
import email.policy
import json
import logging
import socketserver
import threading
from contextlib import closing

import pytest

from focuscrawl.manager.alerts import outbox
from focuscrawl.manager.alerts.delivery import Channel
from focuscrawl.manager.alerts.message import Message
from focuscrawl.model.errors import InputError
from focuscrawl.model.secrets import masked, unmasked
from focuscrawl.taskfile.files import task_from
from tests.support.openings import RULES, Openings
from tests.support.servers import free_port
from tests.support.site import Reply, Site
from tests.support.waiting import wait_for

MARKUP = "<!channel> @everyone [pay](http://a.test) <b>x</b>\r\nBcc: b@a.test"
JOB = {"title": MARKUP, "company": "青鹭", "url": "https://a.test/1?a=b&c=<@all>"}


class Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.mails.append(
                    email.message_from_bytes(data, policy=email.policy.default)
                )
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


@pytest.fixture
def mail():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Smtp) as server:
        server.mails, port = [], server.server_address[1]
        server.url = f"mailto://127.0.0.1:{port}?smtp=127.0.0.1&from=a@a.test&to=hr@a.test"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def chat():
    """Mattermost's webhook. It answers with each of `refusals` first."""
    with closing(Site()) as site:
        site.texts, site.refusals = [], []

        def answer(request):
            if site.refusals:
                return Reply("No s3cret-token here", site.refusals.pop())
            site.texts.append(json.loads(request.body)["text"])
            return "ok"

        site.route("/hooks/s3cret-token", answer)
        site.address = f"mmost://127.0.0.1:{site.port}/s3cret-token"
        yield site


def message(*jobs):
    made = Message("t", ["title~b"], None)
    for job in jobs:
        made.add(job)
    return made


def test_crawled_text_stays_text(mail, chat):
    assert Channel(mail.url).send(message(JOB)) is Channel(chat.address).send(message(JOB)) is None
    [sent], [text] = mail.mails, chat.texts
    assert (sent["Subject"], sent["Bcc"]) == ("t: 1 new job", None)
    assert sent.get_content_type() == "text/plain"
    assert f"• {' '.join(MARKUP.split())}" in sent.get_content()
    assert not set("<>@[]") & set(text)
    assert "青鹭\n  https://a.test/1?a=b&c=%3C%40all%3E" in text


def test_a_long_list_is_one_message_that_counts_the_rest(chat):
    Channel(chat.address).send(message(*[JOB] * 1200))
    [text] = chat.texts
    assert len(text.encode()) <= 4000
    assert f"and {1200 - text.count('•'):,} more: focuscrawl changes t" in text


def test_a_failure_is_told_without_the_address(chat, caplog):
    caplog.set_level(logging.DEBUG)
    chat.refusals = [503]
    assert "503" in (refused := Channel(chat.address).send(message(JOB)))
    assert (down := Channel(f"mmost://127.0.0.1:{free_port()}/s3cret-token").send(message(JOB)))
    for wrong in ("nothing://s3cret-token", f"{chat.address}?template=a.json"):
        with pytest.raises(InputError, match=r"://\*\*\* is not a URL"):
            Channel(wrong)
    assert "s3cret" not in refused + down + caplog.text


def test_addresses_are_hidden_and_survive_an_edit():
    alerts = [
        {"to": ["slack://a/b/c", "${CHAT}"]},
        {"to": ["slack://d/e/f"], "where": ["city=Oslo"]},
    ]
    shown = masked({"alerts": alerts})
    assert "a/b" not in str(shown)
    assert shown["alerts"][0]["to"][1] == "${CHAT}"
    assert unmasked(shown, {"alerts": alerts}) == {"alerts": alerts}
    edited = {"alerts": [{"to": shown["alerts"][1]["to"][0], "where": "city=Bern"}]}
    assert unmasked(edited, {"alerts": alerts})["alerts"][0]["to"] == ["slack://d/e/f"]


@pytest.mark.parametrize(
    ("alert", "why"),
    [
        ({"where": "locaton=Oslo", "to": "json://a.test"}, "did you mean 'location'"),
        ({"where": "salary_min>70.000", "to": "json://a.test"}, "70000 or 70"),
        ({"to": "hr@a.test"}, "an Apprise URL"),
        ({"to": "${FOCUSCRAWL_REDIS_URL}"}, "own settings"),
        ({"where": "city=Oslo"}, "required"),
    ],
)
def test_a_wrong_alert_is_refused_with_its_task(alert, why):
    with pytest.raises(InputError, match=why):
        task_from({"name": "t", "alerts": [alert]}, "the test")


def test_each_run_sends_its_new_jobs_once(farm, site, mail, chat, monkeypatch):
    jobs = Openings(site, 3, "Acme")

    def add(number):
        jobs.jobs[number] = jobs.jobs[1] | {"text": f"Job {number}."}
        jobs.listed[number] = "Oslo"

    def delivered(count):
        wait_for(lambda: len(chat.texts) == count and not farm.cluster.pages.note("", "alerts"))
        return [line for line in chat.texts[-1].splitlines() if line.startswith("•")]

    farm.node(env={"CHAT": chat.address})
    farm.run(seeds=[jobs.url()], **RULES)
    alerts = [{"where": "title~any(1, 2, 4, 6)", "to": "${CHAT}"}, {"to": mail.url}]
    add(4), add(5)
    jobs.jobs[2]["pay"] = "€99,000 a year"
    chat.refusals = [500]
    farm.run(seeds=[jobs.url()], alerts=alerts, **RULES)
    assert delivered(1) == ["• Baker 4"]
    assert [sent["Subject"] for sent in mail.mails] == ["t: 2 new jobs"]

    # An address that fails for good loses nothing: its jobs go with the next run's.
    add(6)
    farm.run(seeds=[jobs.url()], alerts=[alerts[0] | {"to": "nothing://a"}, alerts[1]], **RULES)
    delivered(1)
    farm.run(seeds=[jobs.url()], alerts=alerts, **RULES)
    assert (delivered(2), len(mail.mails)) == (["• Baker 6"], 2)


def test_an_alert_does_not_wait_for_a_failing_host(farm, site, chat, monkeypatch):
    jobs = Openings(site, 2, "Acme")
    site.route("/down", Reply("Later", 503, {"Retry-After": "600"}))
    farm.node()
    seeds = [jobs.url(), site.url("/down", host=2)]
    farm.start(seeds=seeds, alerts=[{"to": chat.address}], **RULES)
    monkeypatch.setattr(outbox, "PATIENCE_SECONDS", 0.5)
    loop = outbox.Outbox(farm.cluster)
    wait_for(lambda: loop() or chat.texts, 15)
    assert chat.texts[0].startswith("t: 2 new jobs")
    assert not farm.status()["ended_at"]
