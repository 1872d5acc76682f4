# The pages are those that the portal shows in its frame. A job's page has JSON-LD, where a pay
# range may stand as text in `salaryCurrency`.
title: iCIMS
hosts: [.icims.com]
clues: [iCIMS_Job]
urls:
  - '(?!(?:www|cdn\d*|api|community|developer|login|care|status|images)\.)[\w-]+\.icims\.com(?:/jobs|/?(?:$|(?=[?#])))'
marks:
  - 'class=["''][^"''<>]{0,80}iCIMS_Job(?:sTable|CardItem|Content)'
home: "{origin}/jobs/search?ss=1"
job_urls:
  '^(?P<job>https?://[^?#]+/jobs/\d+/[^?#]*job)\?': "{job}"
identities:  # the URL by which the ordinary reading knows the job
  '^(?P<job>.+)': "{job}?in_iframe=1"
steps:
  search page:
    request: {url: "{origin}/jobs/search?ss=1&in_iframe=1&pr=0"}
    empty: "(//*[has-class('iCIMS_ListingsPage') or has-class('iCIMS_JobsTable') or has-class('iCIMS_SearchResultsHeader')] or //*[contains(@class, 'iCIMS_')][re:test(., 'no (jobs|results)', 'i')])"
    list:
      rows: [.iCIMS_JobCardItem, .iCIMS_JobsTable > .row, .iCIMS_JobListingRow]
      links:
        css: 'a[href*="/jobs/"]::attr(href)'
        regex: '^[^?#]*/jobs/\d+/[^?#]*job'
        template: "{value}?in_iframe=1"
      next: 'link[rel="next"]'
    detail:
      fields:
        salary: {regex: '"salaryCurrency":\s*"([^"\d]{0,20}\d[^"]{0,100})"'}
