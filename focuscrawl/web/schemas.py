"""What the API takes and gives. The pages are drawn from the same objects."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from focuscrawl.manager.status import shown_state
from focuscrawl.web.guard import MAX_REQUEST_BYTES
from focuscrawl.web.wording import seconds_between

T = TypeVar("T")

Time = Annotated[str, Field(description="ISO 8601, in UTC.", examples=["2026-03-15T04:00:00Z"])]
Text = Annotated[str, Field(max_length=MAX_REQUEST_BYTES)]
Line = Annotated[str, Field(max_length=8192)]


class Paged(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Pass it as `after` for more. Null at the end.")


class Problem(BaseModel):
    line: int | None
    key: str
    message: str


class Error(BaseModel):
    error: str
    problems: list[Problem] = Field(default=[], description="For a task file, all its faults.")


class SearchCounts(BaseModel):
    pages: int
    records: int
    failed: int


class RetryOf(BaseModel):
    """The run that a retry is a part of."""

    flag: int
    cause: str
    state: str = Field(description="In which it ended.")
    started_at: Time
    retries: int = Field(description="How many it has had, with this one.")
    seconds: float = Field(description="For which it was open before this retry.")
    pages: int = Field(description="Those of `pages` that were fetched before this retry.")


class RunStatus(BaseModel):
    """As `focuscrawl status --json` gives it."""

    model_config = ConfigDict(extra="allow")

    task: str
    flag: int = Field(description="The run's start, in ms since the epoch.")
    state: Literal["running", "paused", "stopped", "finished", "lost"]
    records: int
    warnings: list[str]
    crawler: dict[str, int]
    parser: dict[str, int]
    filter: dict[str, int]
    spider: str
    cause: str
    started_at: Time
    ended_at: Time | None
    pages: int
    unchanged: int
    failures: int
    queued: int
    suspect: bool
    changes: dict[str, int]
    sources: dict[str, int] = Field(default={}, description="How many have each outcome.")
    searches: dict[str, SearchCounts]
    dropped: int = Field(default=0, description="What was still queued when it was stopped.")
    retry_of: RetryOf | None = Field(default=None, description="The counts include that run's.")

    @property
    def first(self) -> "RunStatus | RetryOf":
        """What has the flag, cause and start of the run as a whole."""
        return self.retry_of or self

    @property
    def shown_state(self) -> str:
        return shown_state(self.model_dump(include={"state", "retry_of"}))

    @property
    def seconds(self) -> float:
        """For which it has been open, without the time between it and its retries."""
        before = self.retry_of.seconds if self.retry_of else 0
        return before + seconds_between(self.started_at, self.ended_at)


class TaskSummary(BaseModel):
    name: str
    spider: str
    addon: bool = Field(description="A spider that uses the add-on: it has no file or records.")
    has_seeds: bool = Field(description="If not, only a push starts a run.")
    builtin: bool = Field(default=False, description="A spider's own task, made by its nodes.")
    next_run: Time | None
    timezone: str | None = Field(default=None, description="Its schedule's.")
    run: RunStatus | None = Field(description="The latest run.")
    last_result: RunStatus | None = Field(description="The latest run that has ended.")
    rate: float | None = Field(description="Pages a second, lately. Null unless it is running.")
    sources: dict[str, int] = Field(
        default={}, description="How many have each outcome now, whichever run judged them."
    )


class TaskDetail(TaskSummary):
    yaml: str | None = Field(description="The task file, with `***` for each secret.")
    version: str | None = Field(default=None, description="Of `yaml`, to send with a save.")


class Saved(BaseModel):
    name: str
    new: bool
    warnings: list[str]


class Sample(BaseModel):
    at: int = Field(description="Ms since the epoch.")
    pages: int
    records: int
    failures: int
    queued: int


class Host(BaseModel):
    host: str
    queued: int
    flying: int = Field(description="Requests in flight.")
    delay: float | None = Field(description="Seconds. Null: the nodes' DOWNLOAD_DELAY.")
    crawl_delay: float = Field(description="Seconds that its robots.txt asks for.")
    held_for: float = Field(description="Seconds of back-off that are left.")
    failures: int = Field(description="In a row.")


class Proxy(BaseModel):
    proxy: str
    state: str
    failures: int
    successes: int
    retry_in: float | None = Field(description="Seconds until a dead one is tried again.")
    reason: str | None = None


class Reason(BaseModel):
    reason: str
    count: int


class Failure(BaseModel):
    url: str
    reason: str
    stage: str
    retries: int
    at: Time
    redirected_to: str | None


class Why(BaseModel):
    url: str
    outcome: str
    detail: str
    flag: int | None


class Count(BaseModel):
    count: int


class Node(BaseModel):
    name: str
    role: str = Field(description="crawler, parser, filter or agent.")
    alive: bool
    silent: float = Field(description="Seconds since its last heartbeat.")
    spiders: list[str] | None = None
    address: str | None = Field(default=None, description="Where an agent calls from.")
    pages: int = 0
    waiting: dict[str, str] = Field(default={}, description="Why it waits, by task.")


class Server(BaseModel):
    role: Literal["redis", "tasks", "pages"]
    name: str
    up: bool


class ServerDetail(Server):
    error: str | None = None


class Health(BaseModel):
    ok: bool
    servers: list[Server]


class Alert(BaseModel):
    level: Literal["error", "warning"]
    task: str | None = None
    message: str
    link: str = Field(description="The monitor's page that shows the cause.")


class Overview(BaseModel):
    ok: bool
    alerts: list[Alert]
    servers: list[ServerDetail]


class Record(BaseModel):
    """Its own fields stand beside these."""

    model_config = ConfigDict(extra="allow")

    id: str
    task: str
    url: str
    search: str | None
    status: Literal["open", "gone"]
    duplicate_of: str | None
    first_seen: Time
    last_seen: Time


class Change(Record):
    change: Literal["new", "changed", "gone", "reposted"]
    repost_of: str | None = Field(description="The id of the record that it takes the place of.")
    run_flag: int = Field(description="The run that found the change.")
    cursor: str
    changed_at: Time
    before: dict[str, Any] = Field(description="The old value of each field that changed.")


class ChangeCounts(BaseModel):
    new: int
    changed: int
    gone: int
    reposted: int


class Step(BaseModel):
    flag: int | None
    at: Time
    change: str
    fields: dict[str, dict[Literal["old", "new"], Any]]


class RecordDetail(Record):
    page_id: str
    history: list[Step]


class Total(BaseModel):
    count: int
    exact: bool = Field(description="If not, it is worked out from a sample.")


class Bin(BaseModel):
    low: float
    high: float
    count: int


class Salaries(BaseModel):
    currency: str | None
    period: str | None
    count: int
    median: float
    bins: list[Bin]


class Location(BaseModel):
    location: str = Field(description="A city's English name, or else the place as it is written.")
    count: int
    is_city: bool = False
    country: str | None = None


class Postings(BaseModel):
    date: str
    count: int


class CityPay(BaseModel):
    city: str
    country: str | None
    currency: str | None
    count: int
    median: float = Field(description="Of the middles of the jobs' yearly ranges.")


class Skill(BaseModel):
    skill: str
    count: int


class Rest(BaseModel):
    """What a list of the commonest leaves out."""

    groups: int
    count: int = Field(description="Their records.")


class Charts(BaseModel):
    """Counts are those of `sampled` records out of about `total`."""

    total: int
    sampled: int
    salaries: list[Salaries] = Field(description="One for each currency and period.")
    locations: list[Location]
    other_locations: Rest
    postings: list[Postings]
    postings_by: Literal["day", "week", "month"]
    pay_by_city: list[CityPay] = Field(description="One for each city and currency.")
    other_pay_by_city: Rest
    skills: list[Skill]
    other_skills: int
    openings: list[Postings] = Field(description="Jobs that were open at each period's end.")
    openings_by: Literal["day", "week", "month"]
    openings_sampled: bool = Field(description="`openings` is scaled up from a sample.")


class StoredPage(BaseModel):
    id: str
    url: str
    status: int
    headers: dict[str, str]
    fetched_at: Time
    size: int = Field(description="Of the body, in bytes.")
    text: str | None = Field(description="The decoded body's start. Null if it is binary.")
    cut: bool = Field(description="The body goes on after `text`.")


class PreviewRecord(BaseModel):
    url: str
    fields: dict[str, Any]
    sources: dict[str, str] = Field(description="Where each raw field came from.")


class PreviewLink(BaseModel):
    url: str
    kind: str


class Preview(BaseModel):
    url: str
    records: list[PreviewRecord] = Field(description="The first 20.")
    record_count: int
    links: list[PreviewLink] = Field(description="The first 100.")
    link_count: int
    matches: dict[str, Any] = Field(default={}, description="With no record, what rules found.")
    warnings: list[str]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TaskFile(Request):
    yaml: Text = Field(description="A task file. A `***` keeps the secret that it stands for.")
    version: Line | None = Field(
        default=None, description="For PUT: 409 unless the task still has this `version`."
    )


class Urls(Request):
    urls: list[Text] = Field(min_length=1, description="URLs, or the inbox's JSON entries.")


class PreviewRequest(Request):
    task: Line | None = Field(default=None, description="A saved task: its rules and pages.")
    yaml: Text | None = Field(default=None, description="Rules to try instead of the saved ones.")
    source: Literal["stored", "fetch", "html"]
    url: Line = Field(default="", description="For `stored`, none means any record's page.")
    html: Text = ""
