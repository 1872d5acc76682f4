# One reply holds the whole board. It doesn't name the company.
urls:
  - 'jobs\.ashbyhq\.com/(?!api\b)(?P<board>[\w.%-]+)'
  - 'api\.ashbyhq\.com/posting-api/job-board/(?P<board>[\w.%-]+)'
home: https://jobs.ashbyhq.com/{board}
request:
  url: https://api.ashbyhq.com/posting-api/job-board/{board}?includeCompensation=true
list:
  rows: "json:jobs[?isListed != `false`]"
  fields:
    url: json:jobUrl
    title: json:title
    location: "json:join('; ', [location, secondaryLocations[].location][])"
    remote: ["json:workplaceType", "json:isRemote"]  # isRemote is true for hybrid jobs too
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
