# The older portal. Its feed is not well-formed XML, and has the places among labelled filters.
title: SuccessFactors
hosts: [.successfactors., .sapsf.]
urls:
  - 'career\d*\.(?:successfactors|sapsf)\.(?:com|eu|cn)/(?:career|careers|sfcareer/\w+)\?(?:[^#]*&)?(?:career_)?company=(?P<board>[\w-]+)'
home: "{origin}/career?company={board}"
request:
  url: "{origin}/career?company={board}&career_ns=job_listing_summary&resultType=XML"
empty: "/Job-Listing[not(*)] and true()"
list:
  rows: //Job
  fields:
    url:
      xpath: ./ReqId
      template: "{url.origin}/career?company={url.query.company}&career_job_req_id={value}&career_ns=job_application"
    title: ./JobTitle
    reference: ./ReqId
    company: "./*[label = 'Company']/value"
    location:
      - xpath: "concat(./*[label = 'City' or label = 'Location']/value, ', ', ./*[starts-with(label, 'State')]/value, ', ', ./*[starts-with(label, 'Country')]/value)"
        regex: '\w.*[\w).]'
    workplace: {xpath: "./*[label = 'Work Location']/value", regex: '(?i)^(?:hybrid|remote|on-?site)'}
    date_posted: ./Posted-Date
    description: ./Job-Description
