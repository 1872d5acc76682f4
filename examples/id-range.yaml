# Numbered detail pages. Ids are made as they are needed, so a large range costs nothing.
name: id-range
id_range:
  url: http://127.0.0.1:8800/job/{id}
  start: 1
  stop: 10000000
  stop_after_misses: 10
