# One XML feed holds the whole board, in German unless a language is asked for. A job with no text
# in that language comes without any. Some employers have the feed switched off.
title: Personio
hosts: [.personio.]
urls:
  - '(?P<host>[\w-]+\.jobs\.personio\.(?:de|com))/[^?#]*(?P<query>\?language=[a-z]{2})'
  - '(?P<host>[\w-]+\.jobs\.personio\.(?:de|com))'
missing: '^https?://(?:www\.)?personio\.'
home: https://{host}/{query}
job_urls:
  '^(?P<job>https://[^/]+/job/\d+)': "{job}"
steps:
  api:
    request: {url: "https://{host}/xml{query}"}
    empty: "/workzag-jobs[not(*)] and true()"
    lacking: {field: description, step: English feed}
    list: &positions
      rows: //position
      fields:
        url: {xpath: ./id, template: "{url.origin}/job/{value}"}
        title: ./name
        company: ./subcompany
        location: {xpath: "./office | ./additionalOffices/office", many: true}
        employment_type:
          - "./employmentType[. = 'intern' or . = 'freelance']"
          - {xpath: "./employmentType[. = 'trainee']", template: internship}
          - {xpath: "./schedule[. = 'full-or-part-time']", template: full time}
          - ./schedule
        experience:
          - {xpath: ./yearsOfExperience, regex: '^\d+-\d+$', template: "{value} years"}
          - {xpath: ./yearsOfExperience, regex: '^lt-(\d+)$', template: "0-{value} years"}
          - {xpath: ./yearsOfExperience, regex: '^gt-(\d+)$', template: "{value}+ years"}
        date_posted: ./createdAt
        description: ./jobDescriptions/jobDescription[normalize-space(value)]/*
        salary:
          parts:
            min: ./salaryInformation/min
            max: ./salaryInformation/max
            currency: ./salaryInformation/currencyCode
            period: ./salaryInformation/type
  English feed:
    request: {url: "https://{host}/xml?language=en"}
    empty: "/workzag-jobs[not(*)] and true()"
    lacking: {field: description}
    list: *positions
  pages:
    request: {url: "https://{host}/{query}"}
    list:
      links:
        - 'a[href*="/job/"]'
        - regex: '\\?"id\\?": ?\\?"?(\d+)\\?"?, ?\\?"name\\?":[^{}]{0,400}?main_office'
          template: "{url.origin}/job/{value}"
