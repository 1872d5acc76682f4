# One reply holds the whole board. The embedded widget names its account by number.
urls:
  - '(?:apply|www)\.workable\.com/api/(?:v\d/)?(?:widget/)?accounts/(?P<board>[\w-]+)'
  - 'apply\.workable\.com/(?!(?:j|api|oops)(?![\w-]))(?P<board>[\w-]+)'
  - '(?!(?:www|apply|jobs|help|resources|id|get|partners|developers?)\.)(?P<board>[\w-]+)\.workable\.com'
embeds:
  - 'whr_embed\(\s*["'']?(?P<board>\d+)'
home: https://apply.workable.com/api/v1/widget/accounts/{board}
request:
  url: https://apply.workable.com/api/v1/widget/accounts/{board}?details=true
list:
  rows: json:jobs
  fields:
    url: ["json:url", "json:shortlink"]
    title: json:title
    company: {jmespath: name, scope: page}
    company_industry: json:industry
    location:
      - "json:join('; ', locations[?!hidden].join(', ', [city, region, country][?@]))"
      - "json:!locations && join(', ', [city, state, country][?@]) || ''"
    remote: json:telecommuting
    employment_type: json:employment_type
    education: json:education
    date_posted: ["json:published_on", "json:created_at"]
    description: json:description
