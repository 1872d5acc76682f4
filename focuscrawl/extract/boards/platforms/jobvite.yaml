# The board's home page may list only some jobs, and its search all. Some job pages have JSON-LD.
title: Jobvite
hosts: [.jobvite.com]
urls:
  - 'jobs\.jobvite\.com/(?:careers/)?(?!__assets__|careers/?$)(?P<board>[\w-]+)'
embeds:
  - 'data-careersite=["''](?P<board>[\w-]+)'
missing: '[?&]invalid=1'
home: https://jobs.jobvite.com/{board}
steps:
  search page:
    request: {url: "https://jobs.jobvite.com/{board}/search?p=0"}
    empty: "(//*[contains(@class, 'jv-')][re:test(., 'no (results|open|jobs|positions)', 'i')] or //*[has-class('jv-job-list')][not(.//a)])"
    list:
      links: '.jv-job-list a[href*="/job/"]'
      paging: {param: p}
      total: .jv-pagination-text
    detail:
      fields:
        title: h2.jv-header
        description: .jv-job-detail-description
        location:  # after the category
          xpath: "//*[has-class('jv-job-detail-meta')]/text()[preceding-sibling::*[has-class('jv-inline-separator')]]"
          regex: '^(?!.*(?:Req|Salary|\d))(?s:.+)'
          many: true
