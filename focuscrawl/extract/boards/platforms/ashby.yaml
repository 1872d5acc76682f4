# One reply holds the whole board. Only the board's page names the company.
title: Ashby
hosts: [ashbyhq.com]
urls:
  - 'jobs\.ashbyhq\.com/(?!api\b)(?P<board>[\w.%-]+)'
  - 'api\.ashbyhq\.com/posting-api/job-board/(?P<board>[\w.%-]+)'
home: https://jobs.ashbyhq.com/{board}
steps:
  name:
    request: {url: "https://jobs.ashbyhq.com/{board}"}
    values:
      company:
        - json:organization.name
        - json:hiringOrganization.name
        - {css: title, regex: '^(?:Jobs at |Careers at )?(?!Jobs$|Ashby$|Careers$)([^|]+?)(?: [-|] Jobs| Jobs| Careers)?$'}
  api:
    request:
      url: https://api.ashbyhq.com/posting-api/job-board/{board}?includeCompensation=true
    empty: "json:jobs[?isListed != `false`] == `[]`"
    list:
      rows: "json:jobs[?isListed != `false`]"
      fields:
        url: json:jobUrl
        title: json:title
        company: {template: "{company}"}
        location: "json:join('; ', [location, secondaryLocations[].location][])"
        remote: ["json:workplaceType", "json:isRemote"]  # isRemote is true for hybrid jobs too
        workplace: json:workplaceType
        employment_type: json:employmentType
        date_posted: json:publishedAt
        description: ["json:descriptionHtml", "json:descriptionPlain"]
        salary:
          parts:
            text: json:compensation.scrapeableCompensationSalarySummary
            min: "json:compensation.summaryComponents[?compensationType == 'Salary'].minValue"
            max: "json:compensation.summaryComponents[?compensationType == 'Salary'].maxValue"
            currency: "json:compensation.summaryComponents[?compensationType == 'Salary'].currencyCode"
            period:
              jmespath: "compensation.summaryComponents[?compensationType == 'Salary'].interval"
              regex: '^1 (\w+)'
  pages:
    request: {url: "https://jobs.ashbyhq.com/{board}"}
    empty: "json:jobBoard.jobPostings == `[]` || null"
    list:
      rows: json:jobBoard.jobPostings
      links: {jmespath: id, template: "https://jobs.ashbyhq.com/{board}/{value}"}
      fields:
        title: json:title
        company: {template: "{company}"}
        location: "json:join('; ', [locationName, secondaryLocations[].locationName][])"
        workplace: json:workplaceType
        employment_type: json:employmentType
        salary: json:compensationTierSummary
