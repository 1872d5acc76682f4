"""One host's entry under `sites`, as text that is edited apart from the rest of its task."""

import io
from typing import Any

from ruamel.yaml import YAML, YAMLError

from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.errors import InputError
from focuscrawl.model.problems import Problem, TaskFileError
from focuscrawl.model.task import Task
from focuscrawl.model.urls import host_of, mend
from focuscrawl.taskfile.yamltext import Document, YamlError
from focuscrawl.web import editing
from focuscrawl.web.preview import preview
from focuscrawl.web.schemas import Preview, PreviewRequest

EXAMPLE = """\
# Remove the # from what this site needs.
# list:
#   links: a.job-link
#   next: a.next-page
# detail:
#   fields:
#     title: h1
# render: true
# limits: {delay: 5}
"""


def host_for(task: Task, url: str) -> str:
    return task.site_of(url) or host_of(url)


def text_of(cluster: Cluster, task: Task, url: str) -> str:
    sites = _loaded(editing.open_task(cluster, task.name).text).get("sites") or {}
    rules = sites.get(_as_typed(sites, host_for(task, url)))
    return _dumped(rules) if rules else EXAMPLE


def save(cluster: Cluster, task: Task, url: str, rules: str) -> None:
    """Blank rules remove the host's entry."""
    text, version = editing.open_task(cluster, task.name)
    editing.save(cluster, task.name, _task_text(task, text, host_for(task, url), rules), version)


def try_out(cluster: Cluster, task: Task, url: str, rules: str, asked: PreviewRequest) -> Preview:
    """A source's rules hold for its pages on other hosts too, so they go under the page's."""
    asked.url = asked.url.strip() or url
    try:
        host = host_for(task, mend(asked.url))
    except ValueError as error:
        raise InputError(f"the page's URL can't be used: {error}") from None
    asked.yaml = _task_text(task, editing.text_of(task), host, rules)
    result = preview(cluster, asked)
    # Those with a line are about the whole file, which this form doesn't show.
    result.warnings = [warning for warning in result.warnings if not warning.startswith("line ")]
    return result


def _task_text(task: Task, text: str, host: str, rules: str) -> str:
    """The task's file with these rules. A problem has its line in `rules`."""
    try:
        document = Document(rules)
    except YamlError as error:
        raise TaskFileError("rules", [error.problem]) from None
    if document.problems:
        raise TaskFileError("rules", document.problems)
    data = _loaded(text)
    sites = data["sites"] = data.get("sites") or {}
    host = _as_typed(sites, host)
    if document.data is None:
        sites.pop(host, None)
    else:
        sites[host] = _loaded(document.text)
    if not sites:
        del data["sites"]
    text = _dumped(data)
    try:
        editing.read(text, task)
    except TaskFileError as error:
        problems = [_in_rules(problem, host, document) for problem in error.problems]
        raise TaskFileError("rules", problems) from None
    return text


def _in_rules(problem: Problem, host: str, document: Document) -> Problem:
    key = problem.key.partition(host)[2].lstrip("\"'].") if host in problem.key else problem.key
    return Problem(document.line_of(tuple(key.split("."))) if key else None, key, problem.message)


def _as_typed(sites: dict[str, Any], host: str) -> str:
    """The file's own spelling of the key, such as a URL or capitals."""
    spellings = (key for key in sites if host_of(mend(str(key))) == host)
    return next(spellings, host)


def _loaded(text: str) -> Any:
    """With its comments."""
    try:
        return _yaml().load(text)
    except YAMLError:  # a task may have tabs where ruamel.yaml takes none
        return _yaml().load(text.replace("\t", " "))


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10**6
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _dumped(data: Any) -> str:
    out = io.StringIO()
    _yaml().dump(data, out)
    return out.getvalue()
