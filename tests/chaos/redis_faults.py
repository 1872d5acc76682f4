"""Faults of Redis."""

import random
import select
import signal
import socket
import socketserver
import threading
import time
from contextlib import suppress

import redis

from focuscrawl.frontier.scripts import source
from focuscrawl.model.run import State
from tests.chaos.rig import scenario
from tests.support.servers import RedisServer


@scenario
def redis_down(rig):
    """Redis killed, and down for 20 s"""
    rig.deploy()
    rig.crawl()
    rig.redis_server.kill()
    time.sleep(rig.pick(3, 20))
    rig.redis_server.start()
    rig.recover()
    rig.verify()


@scenario
def redis_tail_cut(rig):
    """Redis restarted with the tail of its AOF cut off"""
    rig.deploy()
    rig.start()
    [log] = rig.redis_server.folder.glob("appendonlydir/*.incr.aof")
    begun = log.stat().st_size
    rig.up()
    rig.until(0.5, 0.7)
    done = rig.done()
    rig.redis_server.kill()
    written = log.read_bytes()
    last_ack = written.rindex(b"totalCnt")
    cut = begun + int((last_ack - begun) * rig.random.uniform(0.4, 0.6))  # at any byte
    log.write_bytes(written[:cut])
    for process in rig.spared:
        process.send_signal(signal.SIGSTOP)  # until we have seen that Redis went back
    rig.redis_server.start()
    assert rig.wait_for(lambda: [rig.done()], "Redis")[0] < done
    for process in rig.spared:
        process.send_signal(signal.SIGCONT)
    rig.recover()
    rig.verify()


@scenario
def redis_failover(rig):
    """Sentinel failover to a replica that had fallen behind"""
    primary = rig.server(RedisServer, "primary", "--repl-diskless-sync-delay", "0")
    replica = rig.server(RedisServer, "replica", "--replicaof", "127.0.0.1", str(primary.port))
    sentinels = [rig.server(RedisServer, f"sentinel-{n}", "--sentinel") for n in range(3)]
    old, new, *watchers = (
        rig.cleanup.enter_context(redis.Redis("127.0.0.1", server.port, protocol=2))
        for server in (primary, replica, *sentinels)
    )
    rig.wait_for(lambda: new.info()["master_link_status"] == "up", "the replica")
    for watcher in watchers:
        watcher.sentinel_monitor("crawl", "127.0.0.1", primary.port, 2)
        watcher.sentinel_set("crawl", "down-after-milliseconds", rig.pick(1500, 5000))
        watcher.sentinel_set("crawl", "failover-timeout", rig.pick(3000, 10000))
    addresses = ",".join(f"127.0.0.1:{sentinel.port}" for sentinel in sentinels)
    rig.deploy(f"redis+sentinel://{addresses}/crawl")
    rig.up()

    def ready(watcher):
        known = watcher.sentinel_master("crawl")
        return known["num-slaves"] == 1 and known["num-other-sentinels"] == 2

    rig.wait_for(lambda: all(map(ready, watchers)), "the sentinels to meet")
    rig.start()
    rig.until(0.2, 0.3)
    new.config_set("masterauth", "wrong")  # so that it can't come back
    old.client_kill_filter(_type="replica")
    rig.until(0.4)
    assert new.info()["master_repl_offset"] < old.info()["master_repl_offset"]
    primary.kill()
    rig.wait_for(lambda: new.info()["role"] == "master", "the promotion")
    rig.recover()
    rig.verify()


@scenario
def redis_full(rig):
    """Redis at `maxmemory` for 20 s"""
    rig.deploy()
    rig.crawl()
    rig.farm.redis.config_set("maxmemory", 1)
    rig.says("maxmemory")
    time.sleep(rig.pick(2, 20))
    rig.farm.redis.config_set("maxmemory", 0)
    rig.recover()
    rig.verify()


def wipe(rig):
    lost = rig.runs.active_run(rig.task)
    rig.farm.redis.flushall()
    rig.farm.redis.script_flush()
    rig.recover()
    assert rig.verify()["flag"] > lost.flag
    states = [run.state for run in rig.farm.cluster.ledger.runs.recent(rig.task, 5)]
    assert states == [State.FINISHED, State.LOST]


@scenario
def redis_wiped(rig):
    """Redis wiped"""
    rig.deploy()
    rig.crawl()
    wipe(rig)


@scenario
def redis_wiped_after_push(rig):
    """Redis wiped, in a run that a push had started"""
    rig.deploy()
    rig.up()
    rig.add()
    rig.farm.redis.lpush(f"{rig.task}:start_urls", *rig.board.urls)
    rig.until(0.15, 0.4)
    wipe(rig)


class LossyLink(socketserver.ThreadingTCPServer):
    """A way to Redis on which half of the acks arrive, and then lose their reply."""

    daemon_threads, block_on_close = True, False

    def __init__(self, port, seed):
        super().__init__(("127.0.0.1", 0), Relay)
        self.port, self.random, self.lost = port, random.Random(seed), 0
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        link, doomed = self.server, False
        with suppress(OSError), socket.create_connection(("127.0.0.1", link.port)) as upstream:
            while True:
                ready = select.select([self.request, upstream], [], [])[0][0]
                if not (data := ready.recv(1 << 20)):
                    return
                if ready is self.request:
                    upstream.sendall(data)
                    doomed |= source("ack")[0].encode() in data and link.random.random() < 0.5
                elif doomed:
                    link.lost += 1
                    return
                else:
                    self.request.sendall(data)


@scenario
def redis_replies_lost(rig):
    """Half of all acks lose their reply, and are sent again"""
    server = rig.server(RedisServer, "redis")
    link = rig.cleanup.enter_context(LossyLink(server.port, 4))
    rig.cleanup.callback(link.shutdown)
    rig.deploy(f"redis://127.0.0.1:{link.server_address[1]}/0", lease=600)
    rig.crawl()
    rig.verify()
    assert link.lost and not rig.report.twice
