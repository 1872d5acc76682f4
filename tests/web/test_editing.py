"""A task's text: its problems, and its secrets."""

import pytest

from focuscrawl.taskfile.files import load_task
from focuscrawl.web import editing, site_rules

SECRETS = {
    "seeds": ["https://user:hush1@a.test/"],
    "headers": {"Authorization": "Bearer hush2"},
    "proxies": ["http://user:hush3@proxy.test:1", "user:hush4@proxy.test:2"],
    "webhook": "https://hooks.test/hush5",
    "login": {"url": "https://a.test/in", "fields": {"user": "me", "password": "hush6"}},
    "searches": {
        "url": "https://a.test/?q={word}",
        "values": {"word": ["cook"]},
        "headers": {"X-Token": "hush7"},
    },
}


def save(client, text, name="t"):
    return client.put(f"/api/v1/tasks/{name}", json={"yaml": text})


def test_an_edit_neither_shows_nor_loses_a_secret(client, farm):
    before = farm.add(**SECRETS).dump()
    text = client.get("/api/v1/tasks/t").json()["yaml"]
    assert "hush" not in text + client.get("/tasks/t/edit").text
    assert save(client, text.replace("cook", "baker")).status_code == 200
    before["searches"][0]["values"]["word"] = ["baker"]
    assert farm.cluster.task("t").dump() == before

    form = {"yaml": text.replace("***", "new", 1).replace("\n", "\r\n"), "do": "save"}
    assert client.post("/tasks/t/edit", data=form).status_code == 303
    task = farm.cluster.task("t")
    assert task.seeds == ["https://user:new@a.test/"] and task.headers == SECRETS["headers"]


def test_a_sources_rules_and_a_save_without_text_keep_the_comments(farm):
    text = "# Top.\nname: t\nseeds: [https://a.test/]  # ours\nsites:\n  A.test: {render: true}\n"
    cluster, url = farm.cluster, "https://a.test/"
    editing.add(cluster, text + "priority: 2  # urgent\n")
    site_rules.save(cluster, cluster.task("t"), url, "limits: {delay: 5}  # slow\n")
    assert site_rules.text_of(cluster, cluster.task("t"), url).endswith("# slow\n")
    farm.add(seeds=["https://b.test/"])
    shown = editing.open_task(cluster, "t").text
    assert all(f"# {said}\n" in shown for said in ("Top.", "ours", "slow", "urgent"))
    assert editing.read(shown, None)[0].dump() == cluster.task("t").dump()


def test_entries_that_look_alike_keep_their_own_passwords(farm):
    task = farm.add(seeds=["https://user:one@a.test/", "https://user:two@a.test/"])
    assert editing.read(editing.text_of(task), task)[0].seeds == task.seeds


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("proxy.test:1", "other.test:1", "proxies[0]"),
        ("hooks.test", "other.test", "webhook"),
        ("Authorization", "X-Auth", "headers.X-Auth"),
        ("name: t", "name: u", "name"),
    ],
)
def test_a_mask_that_has_lost_its_secret_or_a_new_name_is_refused(farm, old, new, key):
    task = farm.add(**SECRETS)
    text = editing.text_of(task).replace(old, new)
    with pytest.raises(editing.TaskFileError) as refusal:
        editing.read(text, task)
    [problem] = refusal.value.problems
    assert problem.key == key and new in text.splitlines()[problem.line - 1]


def test_problems_come_with_their_lines_and_nothing_is_replaced_by_accident(client, farm):
    reply = save(client, "name: t\nseeds: [https://a.test/]\nlimits:\n  delya: 1\norder: up")
    assert reply.status_code == 400
    assert [(p["line"], p["key"]) for p in reply.json()["problems"]] == [
        (4, "limits.delya"),
        (5, "order"),
    ]
    text = "name: 招聘\nseeds: [https://a.test/]"
    assert save(client, text).status_code == 400
    assert save(client, text, "招聘").status_code == 201
    other = {"yaml": text.replace("a.test", "b.test")}
    assert client.post("/api/v1/tasks", json=other).status_code == 409
    assert client.post("/new", data=other | {"do": "save"}).status_code == 409
    assert farm.cluster.task("招聘").seeds == ["https://a.test/"]


def test_no_file_is_read_or_run_and_a_seed_files_urls_are_kept(client, farm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seeds.txt").write_text("https://a.test/1\n")
    (tmp_path / "t.yaml").write_text("name: t\nseed_file: seeds.txt\n")
    assert "no file can be read" in save(client, "name: t\nseed_file: seeds.txt").json()["error"]
    farm.cluster.ledger.tasks.save(load_task("t.yaml")[0], 0)
    assert save(client, client.get("/api/v1/tasks/t").json()["yaml"] + "priority: 2").is_success
    assert farm.cluster.task("t").seed_file.urls == ["https://a.test/1"]

    (tmp_path / "mine.py").write_text("open('ran', 'w')")
    text = "name: u\nspider: mine.py\nseeds: [https://a.test/]"
    reply = client.post("/api/v1/preview", json={"yaml": text, "source": "html", "html": "<p>x"})
    assert "doesn't have the spider" in reply.json()["warnings"][0]
    assert not (tmp_path / "ran").exists()
