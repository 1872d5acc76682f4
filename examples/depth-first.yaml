# The newest link goes first. With one request at a time, the order is exact.
name: depth-first
spider: website
seeds: http://127.0.0.1:8800/docs/
follow: {allow: /docs/}
order: dfs
limits: {concurrency: 1}
