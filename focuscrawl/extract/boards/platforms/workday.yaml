# 20 a page is the most it gives, and only the first page's total holds. That total stops at 2,000,
# where the facets' counts go on.
title: Workday
hosts: [.myworkday]
urls:
  - '(?P<host>[\w-]+\.wd\d+\.myworkdayjobs\.com|wd\d+\.myworkdaysite\.com)/wday/cxs/(?P<tenant>[\w-]+)/(?P<board>[\w-]+)'
  - '(?P<host>(?P<tenant>[\w-]+)\.wd\d+\.myworkdayjobs\.com)/(?:(?-i:[a-z]{2}(?:-[A-Za-z]{2,4})?)/(?!(?:job|details|login)\b))?(?!wday/|(?-i:[a-z]{2}-[A-Z]{2})(?![\w-]))(?P<board>[\w-]+)'
  - '(?P<host>wd\d+\.myworkdaysite\.com)/(?:[a-z]{2}(?:-[a-z]{2,4})?/)?recruiting/(?P<tenant>[\w-]+)/(?P<board>[\w-]+)'
respell: {tenant: ["-", "_"]}  # a host name can't have the tenant's underscore
home:
  - https://{host}/{board}
  - https://{host}/recruiting/{tenant}/{board}
job_urls:
  '^(?P<site>https://[^/]+)/[a-z]{2}-[A-Z]{2}(?P<job>/[^?#]+/job/[^?#]+)': "{site}{job}"
request:
  url: https://{host}/wday/cxs/{tenant}/{board}/jobs
  method: POST
  body: '{"appliedFacets":{},"limit":20,"offset":0,"searchText":""}'
empty: "json:jobPostings == `[]`"
closed: "json:jobPostingInfo.posted == `false`"
cap: 2000
facets:
  rule: "json:[facets, facets[].values[]][] | [?facetParameter].{name: facetParameter, values: values}"
  param: appliedFacets
  overlapping: '(?i)location|country|region|state|city'
list:
  rows: json:jobPostings
  links:
    jmespath: externalPath
    template: "{url.origin}/wday/cxs/{url.path.2}/{url.path.3}{value}"
  paging: {by: offset, param: offset}
  total: json:total
detail:
  fields:
    url: json:jobPostingInfo.externalUrl
    title: json:jobPostingInfo.title
    company: json:hiringOrganization.name
    company_url: json:hiringOrganization.url
    reference: json:jobPostingInfo.jobReqId
    location: "json:join('; ', jobPostingInfo.[location, additionalLocations][] | [?@])"
    country: json:jobPostingInfo.jobRequisitionLocation.country.alpha2Code
    remote: json:jobPostingInfo.remoteType
    workplace: json:jobPostingInfo.remoteType
    employment_type: json:jobPostingInfo.timeType
    date_posted: ["json:jobPostingInfo.startDate", "json:jobPostingInfo.postedOn"]
    valid_through: json:jobPostingInfo.endDate
    description: json:jobPostingInfo.jobDescription
