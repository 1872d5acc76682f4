# iCIMS's other front end, on the employer's domain.
title: iCIMS (Jibe)
hosts: [.jibeapply.com]
clues: [jibe]
urls:
  - '(?!www\.)[\w-]+\.jibeapply\.com'
marks:
  - '\.jibecdn\.com/|window\._jibe\b|data-jibe-'
home: "{origin}/jobs"
request: {url: "{origin}/api/jobs?page=1&limit=100"}
empty: "json:jobs == `[]`"
list:
  rows: json:jobs[].data
  paging: {param: page}
  total: json:totalCount
  fields:
    url: {jmespath: slug || req_id, template: "{url.origin}/jobs/{value}"}
    title: json:title
    company: json:hiring_organization
    reference: json:req_id
    location: ["json:full_location", "json:join(', ', [city, state, country || country_code][?@])"]
    country: json:country_code
    employment_type: json:employment_type
    date_posted: json:posted_date
    valid_through: json:posting_expiry_date
    description: "json:[description, responsibilities, qualifications]"
    salary:
      parts:
        min: "json:[salary_min_value, salary_value][?@ > `0`]"
        max: "json:[salary_max_value, salary_value][?@ > `0`]"
        currency: json:salary_currency
        period: json:salary_frequency
