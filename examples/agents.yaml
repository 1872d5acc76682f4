# A task whose pages are downloaded by remote agents. docs/agents.md says how to start them.
#
#   python -m focuscrawl.demo.board --port 8800 &
#   export FOCUSCRAWL_AGENT_TOKEN=$(openssl rand -hex 24) FOCUSCRAWL_AGENT_ALLOW=127.0.0.1
#   focuscrawl web &
#   focuscrawl agent --server http://127.0.0.1:8700 &
#   focuscrawl crawl examples/agents.yaml
name: by-agents
seeds:
  - http://127.0.0.1:8800/jobs
fetch_by: agents
limits: {delay: 0.1}
