"""Every Redis key's name. The Lua scripts get the same table, as `key.<name>(...)`."""

FORMAT = 2  # of everything below; see `Members.join`

# `run` is `<task>:<flag>`.
TEMPLATES = {
    # One of each for the cluster.
    "cluster": "focuscrawl:cluster",  # hash: the format, and the identities of the stores
    "runs": "focuscrawl:runs",  # set: each managed run, until a manager has cleared its keys
    "active": "focuscrawl:active",  # hash: task -> flag, until the run has ended
    # Indexes of the active runs, so that no frequent call has to look at each of them.
    "served": "focuscrawl:served",  # hash: run that isn't stopped -> its spider
    "served_log": "focuscrawl:served:log",  # stream: its latest changes; an id is a version
    "due": "focuscrawl:due:{stage}:{spider}",  # sorted set: run -> when it may have work to lease
    "leasing": "focuscrawl:leasing",  # set: those that may have leases
    "unwatched": "focuscrawl:unwatched",  # set: those that may need a manager
    "snoozed": "focuscrawl:snoozed",  # sorted set: such a run, among many -> when it comes up again
    "uncopied": "focuscrawl:uncopied",  # set: those whose counters SQL may not have
    "latest": "focuscrawl:latest",  # hash: task -> flag, for the add-on's runs, which have no SQL
    "inboxes": "focuscrawl:inboxes",  # hash: task -> the key of its inbox
    "addon_inboxes": "focuscrawl:addon_inboxes",  # the same for the add-on's spiders
    "nodes": "focuscrawl:nodes",  # hash: node -> its last heartbeat
    "clocks": "focuscrawl:clocks",  # hash: spider -> the furthest `turn` of its runs
    "askers": "focuscrawl:askers:{spider}",  # sorted set: node -> when it last wanted work
    "call": "focuscrawl:call:{node}",  # the number of the node's last exchange
    "claim": "focuscrawl:claim:{name}",  # spares other managers the same work
    "recovery": "focuscrawl:recovery",  # hash: when expired leases were last sought; a grace's end
    # hash: next, delay, crawlDelay, heldUntil; fails, failingSince, backOff after failures; pace,
    # limitedSince, limitHold after a 429
    "gate": "focuscrawl:gate:{host}",
    "gate_flying": "focuscrawl:flying:{host}",  # sorted set: token -> deadline
    "robots": "focuscrawl:robots:{origin}",
    # Requests on their way to agents; see relay.py.
    "offers": "focuscrawl:relay:offers",  # sorted set: ticket -> when it must have been sent
    "errand": "focuscrawl:relay:errand:{ticket}",  # hash: the request, its agent, the answer
    "bell": "focuscrawl:relay:bell",  # list that wakes the calls that wait for an offer
    "agent_gate": "focuscrawl:relay:gate:{host}",  # the host's next send time
    "agents_present": "focuscrawl:relay:present",  # while any agent calls
    # One of each for a task.
    "inbox": "{task}:start_urls",
    "kept_seen": "focuscrawl:seen:{task}",  # the add-on's seen set, under SCHEDULER_PERSIST
    "proxies": "focuscrawl:proxies:{task}",  # hash: proxy -> its health in the latest run
    "proxy_changes": "focuscrawl:proxy_changes:{task}",  # sorted set: proxy -> when it last changed
    # One of each for a run.
    "login": "{run}:login",  # hash: the session that all nodes use; see lua/login.lua
    "plan": "{run}:plan",  # hash: its limits, and how far its seeding has come
    "seen": "{run}:seen",  # hash: the size of the seen set; its parts are `seen_part`
    "seen_part": "{seen}:{part}",
    "notes": "{run}:notes",  # stream: the failed list, and links that were left out
    "tallies": "{run}:tallies",  # hash of counters: searches, rules, stated totals
    "warnings": "{run}:warnings",  # set
    "hops": "{run}:hops",  # hash: fingerprint -> the redirect that its page made
    "started": "{run}:started",  # set: marks of the add-on's start requests
    "starting": "{run}:starting",  # sorted set: node whose start() may yield more -> deadline
    "sources_open": "{run}:sources:open",  # set: the numbers of those that aren't settled
    "sources_due": "{run}:sources:due",  # set: those of them that have no work left
    "source": "{run}:source:{number}",  # hash: ref, turn, counters; see sources.py
    "source_part": "{run}:source:{number}:{part}",  # set: signs, reserves and the like
    "first_comers": "{run}:first_comers",  # hash: host -> the first source to queue a link there
    "owners": "{run}:owners",  # in parts, like `seen`: fingerprint -> its source, if it is another
    "levels": "{run}:crawler:levels",  # sorted set of the priorities that have work
    "ready": "{run}:crawler:ready:{priority}",  # sorted set: host -> when to look at it
    "host_todo": "{run}:crawler:todo:{priority}:{host}",  # list
    "hosts": "{run}:crawler:hosts",  # hash: host -> how much waits for it
    "delayed": "{run}:crawler:delayed",  # sorted set: retries, by when they are due
    "flying": "{run}:crawler:flying",  # hash: token -> host, until the download ends
    # One of each for a stage of a run.
    "info": "{run}:{stage}:info",
    "todo": "{run}:{stage}:todo",  # list, for the parser and the filter
    "doing": "{run}:{stage}:doing:{node}",  # hash: token -> work
    "leases": "{run}:{stage}:leases",  # sorted set: token -> deadline
    "parts": "{run}:{stage}:parts",  # hash: token -> how many parts of its ack were taken
    "expiries": "{run}:{stage}:expiries",  # hash: digest of work -> leases of it that expired
    "crashes": "{run}:{stage}:crashes",  # hash: digest of work -> those that expired alone
    "alone": "{run}:{stage}:alone",  # set of tokens being processed alone
}


def key(which: str, /, **parts: object) -> str:
    return TEMPLATES[which].format(**parts)


def everything_under(prefix: str) -> str:
    """A SCAN pattern."""
    return "".join(f"\\{c}" if c in "*?[]\\" else c for c in prefix) + ":*"
