# With `fields` and no `links`, the rows are the records, and no detail page is fetched.
name: list-only
seeds: http://127.0.0.1:8800/api/jobs
list:
  rows: json:jobs
  fields:
    url: json:url
    title: json:title
    company: json:company
    location: json:location
    salary: json:salary
    date_posted: json:date_posted
  paging: {param: page}
