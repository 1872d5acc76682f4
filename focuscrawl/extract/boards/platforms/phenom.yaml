# It runs on the employer's domain. Requests must name the site's own country and language.
title: Phenom
clues: [phApp, phenompeople.com]
marks:
  - 'phApp\.ddo\b|\bvar phApp\b'
  - 'src=["''][^"''<>]{0,60}\.phenompeople\.com/'
defaults: {country: global, lang: en, locale: "{lang}_{country}"}
home: "{origin}/{country}/{lang}/search-results"
job_urls:
  '^(?P<job>https?://[^/]+/\w+/\w+/job/[^/?#]+)': "{job}"
steps:
  site:
    values:
      country:
        - {regex: '"baseUrl":\s*"https?://[^/"]+/([a-z]{2,8})/[a-z]{2}/'}
        - {first: [{template: "{url.path}"}], regex: '^/([a-z]{2,8})/[a-z]{2}(?:/|$)'}
        - {regex: '["''/]/?([a-z]{2}|global)/[a-z]{2}/(?:search-results|job/)'}
      lang:
        - {regex: '"baseUrl":\s*"https?://[^/"]+/[a-z]{2,8}/([a-z]{2})/'}
        - {first: [{template: "{url.path}"}], regex: '^/[a-z]{2,8}/([a-z]{2})(?:/|$)'}
        - {regex: '["''/]/?(?:[a-z]{2}|global)/([a-z]{2})/(?:search-results|job/)'}
      locale: {regex: '"locale":\s*"([a-z]{2}_[a-z]{2,8})"'}
  api:
    request:
      url: "{origin}/widgets"
      method: POST
      body: '{"ddoKey":"refineSearch","lang":"{locale}","country":"{country}","pageName":"search-results","siteType":"external","deviceType":"desktop","jobs":true,"counts":true,"keywords":"","selected_fields":{},"from":0,"size":100}'
    detail_request:
      url: "{origin}/widgets"
      method: POST
      body: '{"ddoKey":"jobDetail","lang":"{locale}","country":"{country}","pageName":"job","siteType":"external","deviceType":"desktop","jobId":"{reference}"}'
    empty: "json:refineSearch.data.jobs == `[]`"
    closed: "json:jobDetail.data && !(jobDetail.data.job) || jobDetail.data == `{}`"
    list:
      rows: json:refineSearch.data.jobs
      links: &link {jmespath: jobId, template: "{url.origin}/{country}/{lang}/job/{value}"}
      fields: &fields
        title: json:title
        reference: json:jobId
        location:
          many: true
          first:
            - json:multi_location
            - json:location
            - "json:join(', ', [city, state, country][?@])"
        employment_type: json:type
        date_posted: json:postedDate
      paging: {by: offset, param: from}
      total: json:refineSearch.totalHits
    detail: &job
      fields:
        company: json:jobDetail.data.job.companyName
        description: json:jobDetail.data.job.description
  pages:
    request: {url: "{origin}/{country}/{lang}/search-results?from=0&s=1"}
    empty: "json:eagerLoadRefineSearch.data.jobs == `[]` || null"
    list:
      rows: json:eagerLoadRefineSearch.data.jobs
      links: *link
      fields: *fields
      paging: {by: offset, param: from}
      total: json:eagerLoadRefineSearch.totalHits
    detail: *job
