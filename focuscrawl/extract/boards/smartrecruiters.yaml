# The list gives at most 100 postings a page, without their text.
urls:
  - '(?:careers|jobs)\.smartrecruiters\.com/oneclick-ui/company/(?P<board>[\w-]+)'
  - '(?:careers|jobs)\.smartrecruiters\.com/(?!(?:oneclick-ui|external-referrals|my-applications)\b)(?P<board>[\w-]+)'
  - 'api\.smartrecruiters\.com/v1/companies/(?P<board>[\w-]+)'
embeds:
  - 'company_code["'']?\s*:\s*["''](?P<board>[\w-]+)'
home: https://careers.smartrecruiters.com/{board}
request:
  url: https://api.smartrecruiters.com/v1/companies/{board}/postings?limit=100&offset=0
list:
  rows: json:content
  links: {jmespath: id, template: "{url.origin}{url.path}/{value}"}
  paging: {by: offset, param: offset}
  total: json:totalFound
detail:
  fields:
    url:
      - json:postingUrl
      - {jmespath: id, template: "https://jobs.smartrecruiters.com/{url.path.2}/{value}"}
    title: json:name
    company: json:company.name
    company_industry: json:industry.label
    location: ["json:location.fullLocation", "json:join(', ', location.[city, region][?@])"]
    remote: json:location.remote
    employment_type: json:typeOfEmployment.label
    date_posted: json:releasedDate
    description:
      join:
        - "json:jobAd.sections.[companyDescription, jobDescription, qualifications, additionalInformation][?text].[title, text]"
    salary:
      parts:
        min: json:compensation.min
        max: json:compensation.max
        currency: json:compensation.currency
        period: json:compensation.period
