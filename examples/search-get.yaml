# One search for each combination of values. Each has its own counts in `status`, and a record's
# `search` names the one that found it.
name: search-get
searches:
  url: http://127.0.0.1:8800/search?q={keyword}&city={city}
  values:
    keyword: [Engineer, 工程师]
    city: [Berlin, 北京]
list:
  links: a.job-link
  next: a.next
