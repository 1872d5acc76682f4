# Nodes only fetch and store. `focuscrawl parser` and `focuscrawl filter` do the rest, on any
# machine; `focuscrawl crawl` starts one of each.
name: split-stages
seeds: http://127.0.0.1:8800/jobs
stages: split
