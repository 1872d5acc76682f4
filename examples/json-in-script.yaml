# A list that a script draws from JSON in the page. Reading that JSON needs no browser.
name: json-in-script
seeds: http://127.0.0.1:8800/app/jobs
list:
  rows: {css: "script#page-data", jmespath: jobs}
  links: json:url
  paging: {param: page}
