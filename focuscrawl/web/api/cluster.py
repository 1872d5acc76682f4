"""The cluster as a whole."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from focuscrawl.web import overview
from focuscrawl.web.api.paging import paged
from focuscrawl.web.metrics import exposition
from focuscrawl.web.parameters import After, Limit, TheCluster, TheServers
from focuscrawl.web.schemas import Health, Node, Overview, Paged, Server

router = APIRouter(tags=["Cluster"])
probes = APIRouter(tags=["Cluster"])


@router.get("/overview")
def get_overview(cluster: TheCluster, servers: TheServers) -> Overview:
    """Whether all is well, and what isn't. It answers while servers are down."""
    seen = overview.snapshot(cluster, servers)
    return Overview(ok=not seen.alerts, alerts=seen.alerts, servers=seen.servers)


@router.get("/nodes")
def list_nodes(cluster: TheCluster, after: After = None, limit: Limit = 100) -> Paged[Node]:
    """Nodes, workers and agents. One that falls silent stays for ten minutes."""
    return paged(overview.nodes(cluster), lambda node: node.name, after, limit)


@probes.head("/healthz", include_in_schema=False)
@probes.get("/healthz", responses={503: {"model": Health}}, openapi_extra={"security": []})
def healthz(servers: TheServers, response: Response) -> Health:
    """200 if all three servers answer, else 503. It needs no token, so it gives no address."""
    found = [Server(role=one.role, name=one.name, up=one.up) for one in servers.check()]
    ok = all(server.up for server in found)
    response.status_code = 200 if ok else 503
    return Health(ok=ok, servers=found)


@probes.get("/metrics", response_class=PlainTextResponse)
def metrics(cluster: TheCluster, servers: TheServers) -> Response:
    """For Prometheus. It answers while servers are down."""
    text = exposition(cluster, overview.snapshot(cluster, servers))
    return Response(text, media_type="text/plain; version=0.0.4; charset=utf-8")
