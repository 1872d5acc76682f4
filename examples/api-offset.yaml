# A JSON API that takes a POSTed JSON body with an offset.
name: api-offset
seeds:
  - url: http://127.0.0.1:8800/api/jobs
    json: {offset: 0, limit: 15}
list:
  rows: json:jobs
  links: json:url
  paging: {by: offset, param: offset}
  total: json:total
