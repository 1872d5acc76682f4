# One reply holds the whole board. Boards on the EU hosts answer at the same API host.
title: Greenhouse
hosts: [greenhouse.io]
urls:
  - '(?:job-)?boards\.(?:eu\.)?greenhouse\.io/embed/\w+(?:/js)?/?\?(?:[^#]*&)?for=(?P<board>[\w-]+)'
  - '(?:job-)?boards\.(?P<region>eu\.)?greenhouse\.io/(?!embed\b)(?P<board>[\w-]+)'
  - '(?:boards-)?api\.greenhouse\.io/v1/boards/(?P<board>[\w-]+)'
home: https://job-boards.{region}greenhouse.io/{board}
request:
  url: https://boards-api.greenhouse.io/v1/boards/{board}/jobs?content=true&pay_transparency=true
empty: "json:jobs == `[]`"
list:
  rows: json:jobs
  total: json:meta.total
  fields:
    url: json:absolute_url
    title: json:title
    company: json:company_name
    reference: {jmespath: requisition_id, regex: '^.*\d.*$'}  # some hold a remark
    location: json:location.name
    workplace: "json:metadata[?name == 'Location Type' || name == 'Workplace Type'].value"
    description: json:content  # escaped HTML, which the cleaner undoes
    date_posted: json:first_published
    valid_through: json:application_deadline
    employment_type: "json:metadata[?name == 'Employment Type'].value"
    salary:
      parts:
        min: {jmespath: "pay_input_ranges[0].min_cents", divide: 100}
        max: {jmespath: "pay_input_ranges[0].max_cents", divide: 100}
        currency: "json:pay_input_ranges[0].currency_type"
        period:  # only the range's own words tell it
          - jmespath: pay_input_ranges[0].title
            regex: '(?i)\b(annual|year|month|week|daily|hour)'
          - jmespath: pay_input_ranges[0].blurb
            regex: '(?i)\b(annual|year|month|week|daily|hour)(?:ly)? (?:base )?(?:salary|pay|compensation|rate|wage)|\bper (year|month|week|day|hour)'
