# One XML feed holds the whole board. Its texts are in the language asked for, else the board's own.
urls:
  - '(?P<host>[\w-]+\.jobs\.personio\.(?:de|com))/[^?#]*(?P<query>\?language=[a-z]{2})'
  - '(?P<host>[\w-]+\.jobs\.personio\.(?:de|com))'
home: https://{host}/{query}
request:
  url: https://{host}/xml{query}
list:
  rows: //position
  fields:
    url: {xpath: ./id, template: "{url.origin}/job/{value}"}
    title: ./name
    company: ./subcompany
    location:
      - parts: {main: ./office, second: "./additionalOffices/office[1]", third: "./additionalOffices/office[2]"}
        template: "{main}; {second}; {third}"
      - parts: {main: ./office, second: "./additionalOffices/office[1]"}
        template: "{main}; {second}"
      - ./office
    employment_type: ["./employmentType[. = 'intern' or . = 'freelance']", ./schedule]
    experience:
      - {xpath: ./yearsOfExperience, regex: '^\d+-\d+$', template: "{value} years"}
      - {xpath: ./yearsOfExperience, regex: '^lt-(\d+)$', template: "0-{value} years"}
      - {xpath: ./yearsOfExperience, regex: '^gt-(\d+)$', template: "{value}+ years"}
    date_posted: ./createdAt
    description: ./jobDescriptions/jobDescription/*
    salary:
      parts:
        min: ./salaryInformation/min
        max: ./salaryInformation/max
        currency: ./salaryInformation/currencyCode
        period: ./salaryInformation/type
