# The board's page holds all jobs in a script. A job's JSON-LD leaves out sections of its page, and
# its time can be five hours off the list's.
title: Paylocity
hosts: [.paylocity.com]
urls:
  - '(?:\d+)?recruiting\.paylocity\.com/recruiting/jobs/(?:All|List)/(?P<board>[0-9a-f-]{4,36})'
home: "{origin}/recruiting/jobs/All/{board}"
steps:
  list page:
    request: {url: "{origin}/recruiting/jobs/All/{board}"}
    empty: "json:Jobs[?!IsInternal] == `[]` || null"
    list:
      rows: "json:Jobs[?!IsInternal]"
      links: {jmespath: JobId, template: "{url.origin}/Recruiting/Jobs/Details/{value}"}
      fields:
        title: json:JobTitle
        company: {jmespath: ModuleTitle, regex: '^(.+?)(?: ?[(\[]\d+[)\]])?\s*$', scope: page}
        location: ["json:JobLocation.City && join(', ', JobLocation.[City, State, Country][?@])", "json:LocationName"]
        workplace: "json:IsRemote && 'remote' || null"
        date_posted: json:PublishedDate
    detail:
      fields:
        employment_type: "//*[has-class('job-listing-header')][normalize-space() = 'Job Type']/following-sibling::*[1]"
        salary: "//*[has-class('job-listing-header')][normalize-space() = 'Salary Description']/following-sibling::*[1]"
        description: "//*[has-class('job-listing-header')][normalize-space() = 'Description' or normalize-space() = 'Requirements']/following-sibling::*[1]"
