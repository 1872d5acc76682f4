# One reply lists the whole board, with a job once for each of its places.
title: Rippling
hosts: [.rippling.com]
urls:
  - 'ats\.rippling\.com/(?:embed/|[a-z]{2}-[a-z]{2}/)?(?P<board>[\w-]+)/jobs'
  - 'ats\.rippling\.com/(?!internal\b|api\b)(?P<board>[\w-]+)/?(?:$|(?=[?#]))'
  - 'api\.rippling\.com/platform/api/ats/v1/board/(?P<board>[\w-]+)'
embeds:
  - 'data-job-board-id=["''](?P<board>[\w-]+)'
home: https://ats.rippling.com/{board}/jobs
request: {url: "https://api.rippling.com/platform/api/ats/v1/board/{board}/jobs"}
empty: {regex: '^\s*\[\s*\]\s*$'}
list:
  rows: "json:[*]"
  links: {jmespath: uuid, template: "{url.origin}{url.path}/{value}"}
  fields: {url: "json:url"}
detail:
  fields:
    title: json:name
    company: json:companyName
    location: {jmespath: workLocations, many: true}
    employment_type:  # `label` has the code, and `id` the wording
      - {jmespath: employmentType.label, regex: '_FT$', template: full time}
      - {jmespath: employmentType.label, regex: '_PT$', template: part time}
      - json:employmentType.id
    date_posted: json:createdOn
    description: "json:description.[company, role]"
    salary:
      parts:
        min: json:payRangeDetails[0].rangeStart
        max: json:payRangeDetails[0].rangeEnd
        currency: json:payRangeDetails[0].currency
        period: json:payRangeDetails[0].frequency
