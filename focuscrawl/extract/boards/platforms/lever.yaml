# The EU instance has an API host of its own. Only the board's page names the company.
title: Lever
hosts: [lever.co]
urls:
  - 'jobs\.(?P<region>eu\.)?lever\.co/(?P<board>[\w.-]+)'
  - 'api\.(?P<region>eu\.)?lever\.co/v0/postings/(?P<board>[\w.-]+)'
embeds:
  - 'leverJobsOptions\s*=\s*\{[^}]{0,300}?accountName["'']?\s*:\s*["''](?P<board>[\w.-]+)'
home: https://jobs.{region}lever.co/{board}
steps:
  name:
    request: {url: "https://jobs.{region}lever.co/{board}"}
    values:
      company:
        - {css: ".main-header-logo img::attr(alt)", regex: '^(?!Lever\b)(.+) logo$'}
        - {css: title, regex: '^(?:Jobs at |Careers at )?(?!Jobs$|Lever$|Not found|Careers$)([^|]+?)(?: [-|] Jobs| [Jj]obs| Careers)?$'}
  api:
    request:
      url: https://api.{region}lever.co/v0/postings/{board}?mode=json&limit=100&skip=0
    empty: {regex: '^\s*\[\s*\]\s*$'}
    list:
      rows: "json:[?text || hostedUrl || id]"
      paging: {by: offset, param: skip}
      fields:
        url: json:hostedUrl
        title: json:text
        company: {template: "{company}"}
        location: ["json:join('; ', categories.allLocations)", "json:categories.location"]
        country: json:country
        remote: json:workplaceType
        workplace: json:workplaceType
        employment_type: json:categories.commitment
        date_posted: json:createdAt
        description:
          # Requirements are in `lists`, as bare list items.
          join:
            - json:description
            - "json:lists[].join('', ['<h3>', text || '', '</h3><ul>', content || '', '</ul>'])"
            - json:salaryDescription
            - json:additional
        salary:
          parts:
            min: json:salaryRange.min
            max: json:salaryRange.max
            currency: json:salaryRange.currency
            period: {jmespath: salaryRange.interval, regex: 'per-(hour|day|week|month|year)'}
