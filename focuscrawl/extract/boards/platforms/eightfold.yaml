# Requests name the employer's domain, which the site's page gives. A site has one of two APIs, and
# answers the other with 403. Both give 10 jobs a page.
title: Eightfold
hosts: [.eightfold.ai]
clues: [_EF_GROUP_ID, .vscdn.net]
urls:
  - '(?!(?:www|docs|apidocs|static|status|learn)\.)[\w-]+\.eightfold\.ai/careers[^?#]*\?(?:[^#]*&)?(?P<query>domain=(?P<domain>[\w.-]+))'
  - '(?!(?:www|app|docs|apidocs|static|status|learn)\.)[\w-]+\.eightfold\.ai(?:/careers|/?(?:$|(?=[?#])))'
marks:
  - '_EF_GROUP_ID\s*=\s*["''](?P<domain>[\w.-]+)'
  - '<(?:script|link)\s[^<>]{0,200}\.vscdn\.net/'
respell: {query: [domain=, "?domain="]}
home: "{origin}/careers{query}"
job_urls:
  '^(?P<job>https?://[^/]+/careers/job/\d+)': "{job}"
steps:
  site:
    request: {url: "{origin}/careers{query}"}
    values:
      domain:
        - {regex: '_EF_GROUP_ID\s*=\s*["'']([\w.-]+)'}
        - {regex: '[?&;]domain=([\w-]+\.[\w.-]+)'}
  api:
    request: {url: "{origin}/api/pcsx/search?domain={domain}&query=&location=&start=0"}
    empty: "json:data.positions == `[]`"
    list:
      rows: json:data.positions
      links:
        jmespath: id
        template: "{url.origin}/api/pcsx/position_details?position_id={value}&domain={domain}&hl=en"
      paging: {by: offset, param: start}
      total: json:data.count
    detail:
      fields:
        url: {jmespath: data.id, template: "{url.origin}/careers/job/{value}"}
        title: json:data.name
        reference: json:data.displayJobId
        location: {first: ["json:data.locations", "json:data.location"], many: true}
        workplace: json:data.workLocationOption
        employment_type: {jmespath: data, regex: '"efcustomText\w*(?:Time|Employment|Job)Type": \["([^"]+)'}
        date_posted: json:data.postedTs
        description: json:data.jobDescription
  older API:
    request: {url: "{origin}/api/apply/v2/jobs?domain={domain}&start=0"}
    empty: "json:positions == `[]`"
    list:
      rows: json:positions
      links: {jmespath: id, template: "{url.origin}{url.path}/{value}?domain={domain}"}
      fields:
        url: {jmespath: id, template: "{url.origin}/careers/job/{value}"}
        title: json:name
        location: {first: ["json:locations", "json:location"], many: true}
        date_posted: json:t_create
      paging: {by: offset, param: start}
      total: json:count
    detail:
      fields:
        reference: json:display_job_id
        workplace: json:work_location_option
        description: json:job_description
