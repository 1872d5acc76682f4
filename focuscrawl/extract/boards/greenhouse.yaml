# One reply holds the whole board. Boards on the EU hosts answer at the same API host.
urls:
  - '(?:job-)?boards\.(?:eu\.)?greenhouse\.io/embed/\w+(?:/js)?/?\?(?:[^#]*&)?for=(?P<board>[\w-]+)'
  - '(?:job-)?boards\.(?:eu\.)?greenhouse\.io/(?!embed\b)(?P<board>[\w-]+)'
  - '(?:boards-)?api\.greenhouse\.io/v1/boards/(?P<board>[\w-]+)'
home: https://job-boards.greenhouse.io/{board}
request:
  url: https://boards-api.greenhouse.io/v1/boards/{board}/jobs?content=true
list:
  rows: json:jobs
  total: json:meta.total
  fields:
    url: json:absolute_url
    title: json:title
    company: json:company_name
    location: json:location.name
    description: json:content  # escaped HTML, which the cleaner undoes
    date_posted: json:first_published
    valid_through: json:application_deadline
    employment_type: "json:metadata[?name == 'Employment Type'].value"
