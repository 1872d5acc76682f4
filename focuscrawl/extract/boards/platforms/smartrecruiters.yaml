# The API's robots.txt forbids us, so it is the public board that is read. That has pages of groups,
# and a long group shows nine jobs and a way to the rest.
title: SmartRecruiters
hosts: [smartrecruiters.com]
urls:
  - '(?:careers|jobs)\.smartrecruiters\.com/oneclick-ui/company/(?P<board>[\w-]+)'
  - '(?:careers|jobs)\.smartrecruiters\.com/(?!(?:oneclick-ui|external-referrals|my-applications)\b)(?P<board>[\w-]+)'
  - 'api\.smartrecruiters\.com/v1/companies/(?P<board>[\w-]+)'
embeds:
  - 'company_code["'']?\s*:\s*["''](?P<board>[\w-]+)'
missing: '^https?://(?:www\.smartrecruiters\.com|(?:jobs|careers)\.smartrecruiters\.com/?$)'
home: https://careers.smartrecruiters.com/{board}
job_urls:
  '^(?P<job>https://jobs\.smartrecruiters\.com/[^?#]+)': "{job}"
steps:
  api:
    request:
      url: https://api.smartrecruiters.com/v1/companies/{board}/postings?limit=100&offset=0
    empty: "json:content == `[]`"
    closed: "json:active == `false`"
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
        reference: json:refNumber
        company_industry: json:industry.label
        location: ["json:location.fullLocation", "json:join(', ', location.[city, region][?@])"]
        remote: json:location.remote
        workplace: "json:(location.hybrid && 'hybrid') || (location.remote && 'remote') || null"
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
  pages:
    request: {url: "https://careers.smartrecruiters.com/{board}"}
    empty: "(//*[@data-groups-pages] and not(//*[has-class('opening-job')]))"
    list: {links: a.js-job-ad-link}
    detail: &job
      fields:
        title: h1.job-title
        description: "#st-companyDescription, #st-jobDescription, #st-qualifications, #st-additionalInformation"
    sublists:
      - &rest
        step: group
        rows: "//section[has-class('js-group')][.//a[has-class('js-more')]]"
        url:
          xpath: "concat('/api/more?search=&type=', .//a[has-class('js-more')]/@data-type, '&value=', .//a[has-class('js-more')]/@data-value, '&page=1')"
          template: "{url.origin}/{board}{value}"
        jobs_left: "(@data-qty - count(.//a[has-class('js-job-ad-link')]))"
      - step: groups
        url: {css: "[data-groups-pages]::attr(data-groups-pages)", template: "{url.origin}/{board}/api/groups?page=1"}
        pages_left: "(//@data-groups-pages - 1)"
  groups:
    empty: {value: true}
    list: &paged {links: a.js-job-ad-link, paging: {param: page}}
    detail: *job
    sublists: [*rest]
  group:
    empty: {value: true}
    list: *paged
    detail: *job
