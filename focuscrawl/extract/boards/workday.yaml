# 20 a page is the most it gives. Only the first page's total holds, and past 2,000 it may send
# page one again; paging reads the total once and ends at a repeat.
urls:
  - '(?P<host>[\w-]+\.wd\d+\.myworkdayjobs\.com|wd\d+\.myworkdaysite\.com)/wday/cxs/(?P<tenant>[\w-]+)/(?P<board>[\w-]+)'
  - '(?P<host>(?P<tenant>[\w-]+)\.wd\d+\.myworkdayjobs\.com)/(?:(?-i:[a-z]{2}(?:-[A-Za-z]{2,4})?)/(?!(?:job|details|login)\b))?(?!wday/|(?-i:[a-z]{2}-[A-Z]{2})(?![\w-]))(?P<board>[\w-]+)'
  - '(?P<host>wd\d+\.myworkdaysite\.com)/(?:[a-z]{2}(?:-[a-z]{2,4})?/)?recruiting/(?P<tenant>[\w-]+)/(?P<board>[\w-]+)'
home: https://{host}/wday/cxs/{tenant}/{board}/jobs
request:
  url: https://{host}/wday/cxs/{tenant}/{board}/jobs
  method: POST
  headers: {Accept: application/json, Content-Type: application/json}
  body: '{"appliedFacets":{},"limit":20,"offset":0,"searchText":""}'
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
    location: "json:join('; ', jobPostingInfo.[location, additionalLocations][] | [?@])"
    remote: json:jobPostingInfo.remoteType
    employment_type: json:jobPostingInfo.timeType
    date_posted: ["json:jobPostingInfo.startDate", "json:jobPostingInfo.postedOn"]
    valid_through: json:jobPostingInfo.endDate
    description: json:jobPostingInfo.jobDescription
