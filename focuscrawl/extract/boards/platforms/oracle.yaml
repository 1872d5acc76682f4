# The site's page gives the API's host and the site's number, which may differ from its name.
title: Oracle Recruiting
hosts: [.oraclecloud.com]
clues: [data-apibaseurl]
urls:
  - '[\w.-]+\.oraclecloud\.com(?::443)?/hcmUI/CandidateExperience/(?P<lang>[\w-]+)/sites/(?P<site>[\w-]+)'
marks:
  - '<base\s[^<>]{0,600}?href=["''][^"''<>]*?/(?P<lang>[\w-]+)/sites/(?P<site>[\w-]+)'
  - '<base\s[^<>]{0,600}?data-sitenumber=["''](?P<site>[\w-]+)'
defaults: {lang: en, server: "{origin}", number: "{site}", path: "/hcmUI/CandidateExperience/{lang}/sites/{site}"}
home: "{origin}{path}"
steps:
  site:
    request: {url: "{origin}{path}"}
    values:
      server: {css: "base::attr(data-apibaseurl)", regex: '^(https?://[^/]+?)(?::443)?/?$'}
      number: "base::attr(data-sitenumber)"
      path: {css: "base::attr(href)", regex: '^(?:https?://[^/]+)?(/[\w/-]*sites/[\w-]+)'}
  api:
    request:
      url: "{server}/hcmRestApi/resources/latest/recruitingCEJobRequisitions?onlyData=true&expand=requisitionList.secondaryLocations&finder=findReqs;siteNumber={number},limit=100,offset=0,sortBy=POSTING_DATES_DESC"
    empty: "json:items[0].requisitionList == `[]`"
    closed: "json:items == `[]`"
    cap: 10000
    list:
      rows: json:items[0].requisitionList
      links:
        jmespath: Id
        template: "{url.origin}/hcmRestApi/resources/latest/recruitingCEJobRequisitionDetails?expand=all&onlyData=true&finder=ById;Id=%22{value}%22,siteNumber={number}"
      fields:
        url: {jmespath: Id, template: "{origin}{path}/job/{value}"}
        date_posted: json:PostedDate
        employment_type: json:JobSchedule
        workplace: json:WorkplaceType
      paging:
        by: offset
        url: "{url.origin}{url.path}?onlyData=true&expand=requisitionList.secondaryLocations&finder=findReqs;siteNumber={number},limit=100,offset={value},sortBy=POSTING_DATES_DESC"
      total: json:items[0].TotalJobsCount
    detail:
      fields:
        title: json:items[0].Title
        company: json:items[0].LegalEmployer
        reference: json:items[0].Id
        location: {jmespath: "items[0].[PrimaryLocation, secondaryLocations[].Name]", many: true}
        country: json:items[0].PrimaryLocationCountry
        workplace: json:items[0].WorkplaceType
        employment_type: json:items[0].JobSchedule
        date_posted: json:items[0].ExternalPostedStartDate
        valid_through: json:items[0].ExternalPostedEndDate
        salary: "json:items[0].requisitionFlexFields[?Prompt == 'Salary Range' || Prompt == 'Pay Range'].Value"
        description: "json:items[0].[ExternalDescriptionStr, ExternalResponsibilitiesStr, ExternalQualificationsStr, CorporateDescriptionStr]"
