# One reply holds the whole board, with a job once for each of its places. The embedded widget
# names its account by number.
title: Workable
hosts: [workable.com]
urls:
  - '(?:apply|www)\.workable\.com/api/(?:v\d/)?(?:widget/)?accounts/(?P<board>[\w-]+)'
  - 'apply\.workable\.com/(?!(?:j|api|oops)(?![\w-]))(?P<board>[\w-]+)'
  - '(?!(?:www|apply|jobs|help|resources|id|get|partners|developers?)\.)(?P<board>[\w-]+)\.workable\.com'
embeds:
  - 'whr_embed\(\s*["'']?(?P<board>\d+)'
missing: '^https?://apply\.workable\.com/oops'
home: https://apply.workable.com/{board}/
job_urls:
  '^https://apply\.workable\.com/[\w-]+/j/(?P<code>\w+)/': https://apply.workable.com/j/{code}
request:
  url: https://apply.workable.com/api/v1/widget/accounts/{board}?details=true
empty: "json:jobs == `[]`"
list:
  rows: json:jobs
  fields:
    url: ["json:url", "json:shortlink"]
    title: json:title
    company: {jmespath: name, scope: page}
    reference: json:code
    company_industry: json:industry
    location:
      many: true
      first:
        - "json:locations[?!hidden].join(', ', [city, region, country][?@])"
        - "json:!locations && join(', ', [city, state, country][?@]) || ''"
    remote: json:telecommuting
    workplace: json:workplace_type
    employment_type: json:employment_type
    education: json:education
    date_posted: ["json:published_on", "json:created_at"]
    description: json:description
