# A JSON API with page numbers, whose details are JSON too.
name: api-pages
seeds: http://127.0.0.1:8800/api/jobs?page=1
headers: {Accept: application/json}
list:
  rows: json:jobs
  links: {jmespath: id, template: "/api/job/{value}"}
  paging: {param: page}
  total: json:total
detail:
  fields:
    url: json:url                         # the record names the public page, not the API
    title: json:title
    company: json:company
    location: json:location
    salary: json:salary
    date_posted: json:date_posted
    description: json:description
