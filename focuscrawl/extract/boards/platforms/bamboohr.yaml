# One reply lists the whole board. A remote job's place is in `atsLocation`. No reply names the company.
title: BambooHR
hosts: [.bamboohr.com]
urls:
  - '(?!(?:www|app|api|help|status|resources|static\w*|images\d*|documentation|partners|marketplace)\.)[\w-]+\.bamboohr\.com(?:/(?:careers|jobs|js/(?:embed|jobs2?)\.(?:js|php))|/?(?:$|(?=[?#])))'
missing: '^https?://www\.bamboohr\.com'
home: "{origin}/careers"
request: {url: "{origin}/careers/list"}
empty: "json:result == `[]`"
closed: "json:result.jobOpening.jobOpeningStatus | @ && @ != 'Open'"
list:
  rows: json:result
  links: {jmespath: id, template: "{url.origin}/careers/{value}/detail"}
  total: json:meta.totalCount
detail:
  fields:
    url:
      - json:result.jobOpening.jobOpeningShareUrl
      - {template: "{url.origin}/careers/{url.path.1}"}
    title: json:result.jobOpening.jobOpeningName
    location:
      - "json:result.jobOpening.location | (city || state) && join(', ', [city, state, addressCountry][?@])"
      - "json:join(', ', result.jobOpening.atsLocation.[city, state || province, country][?@])"
      - json:result.jobOpening.location.addressCountry
    workplace: "json:to_string(result.jobOpening.locationType) | (@ == '0' && 'onsite') || (@ == '1' && 'remote') || (@ == '2' && 'hybrid') || null"
    employment_type: json:result.jobOpening.employmentStatusLabel
    date_posted: json:result.jobOpening.datePosted
    salary: json:result.jobOpening.compensation
    description: json:result.jobOpening.description
