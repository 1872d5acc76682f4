# A JSON Feed, on the vendor's host and on the employer's alike, with a schema.org posting in each item.
title: Teamtailor
hosts: [.teamtailor.com]
clues: [teamtailor-cdn.com]
urls:
  - '(?!(?:www|app|api|docs|support|status|scripts|tt|career|blog|partner|na)\.)[\w-]+(?:\.na|\.au)?\.teamtailor\.com'
marks:
  - '(?<!scripts\.)teamtailor-cdn\.com/'
home: "{origin}/jobs"
request: {url: "{origin}/jobs.json"}
empty: "json:items == `[]`"
list:
  rows: json:items
  next: json:next_url
  fields:
    url: json:url
    title: json:title
    company: ["json:_jobposting.hiringOrganization.name", {jmespath: title, scope: page}]
    location:
      jmespath: "[_jobposting.jobLocation][].address.join(', ', [addressLocality, addressRegion || addressCountry][?@])"
      many: true
    country: "json:[_jobposting.jobLocation][].address.addressCountry"
    workplace: "json:_jobposting.jobLocationType == 'TELECOMMUTE' && 'remote' || null"
    employment_type: json:_jobposting.employmentType
    date_posted: json:date_published
    valid_through: json:_jobposting.validThrough
    description: ["json:content_html", "json:_jobposting.description"]
    salary:
      parts:
        min: "json:_jobposting.baseSalary.value.[minValue, value]"
        max: "json:_jobposting.baseSalary.value.[maxValue, value]"
        currency: json:_jobposting.baseSalary.currency
        period: json:_jobposting.baseSalary.value.unitText
