# `$skip` counts from 1, and a page holds 20 at most. No reply names the company.
title: ADP Workforce Now
hosts: [workforcenow.]
urls:
  - 'workforcenow(?:\.cloud)?\.adp\.com/mascsr/default/mdf/recruitment/recruitment\.html\?(?=(?:[^#]*&)?lang=(?P<lang>[a-z]{2}_[a-z]{2})|)(?=(?:[^#]*&)?(?P<centre>ccId=\w+)|)(?:[^#]*&)?cid=(?P<board>[\w-]+)'
embeds:
  - '<recruitment-current-openings\s[^<>]{0,200}?\bcid=["''](?P<board>[\w-]+)'
respell: {centre: [ccId, "&ccId"]}
defaults: {origin: "https://workforcenow.adp.com", lang: en_US}
home: "{origin}/mascsr/default/mdf/recruitment/recruitment.html?cid={board}{centre}&lang={lang}"
request:
  url: "{origin}/mascsr/default/careercenter/public/events/staffing/v1/job-requisitions?cid={board}{centre}&lang={lang}&locale={lang}&$top=20&$skip=1"
empty: "json:jobRequisitions == `[]`"
closed: "json:customFieldGroup && !itemID"
list:
  rows: json:jobRequisitions
  links:
    jmespath: itemID
    template: "{url.origin}{url.path}/{value}?cid={board}&lang={lang}&locale={lang}"
  fields:
    url:
      jmespath: "(customFieldGroup.stringFields[?nameCode.codeValue == 'ExternalJobID'].stringValue | [0]) || itemID"
      template: "{origin}/mascsr/default/mdf/recruitment/recruitment.html?cid={board}{centre}&lang={lang}&jobId={value}"
  paging: {by: offset, param: $skip}
  total: json:meta.totalNumber
detail:
  fields:
    title: json:requisitionTitle
    reference: json:clientRequisitionID
    location:
      many: true
      first:
        - "json:requisitionLocations[].[address.cityName && join(', ', address.[cityName, countrySubdivisionLevel1.codeValue][?@]) || nameCode.shortName]"
    employment_type: json:workLevelCode.shortName
    date_posted: json:postDate
    description: json:requisitionDescription
    salary:
      parts:
        min: json:payGradeRange.minimumRate.amountValue
        max: json:payGradeRange.maximumRate.amountValue
        currency: "json:payGradeRange.[minimumRate, maximumRate][].currencyCode"
        # Employers leave "Annually" beside an hourly rate.
        period: "json:{pay: payGradeRange.maximumRate.amountValue || payGradeRange.minimumRate.amountValue, per: customFieldGroup.codeFields[?nameCode.codeValue == 'SalaryType'] | [0].shortName} | (per != 'Annually' || pay >= `1000`) && per || null"
