# Pages count from 0, and an unset date is in the year 1. Older portals are plain HTML, which the
# ordinary reading takes.
title: Beisen
hosts: [.zhiye.com]
clues: [BSGlobal]
urls:
  - '(?!(?:www|static\w*|portal-oss)\.)[\w-]+(?:\.m)?\.zhiye\.com'
marks:
  - '\bBSGlobal\s*=\s*\{'
request:
  url: "{origin}/api/Jobad/GetJobAdPageList"
  method: POST
  body: '{"PageIndex":0,"PageSize":50,"KeyWords":"","SpecialType":0,"PortalId":"","DisplayFields":["Category","Kind","LocId","PostDate","Salary"]}'
empty: "json:Code == `200` && !Data"
list:
  rows: "json:Data[?Status == null || Status == `1`]"
  paging: {param: PageIndex}
  total: json:Count
  fields:
    url:
      parts:
        channel: "json:to_string(CategoryId) | (@ == '2' && 'campus') || (@ == '3' && 'intern') || 'social'"
        guid: json:Id
      template: "{url.origin}/{channel}/detail?jobAdId={guid}"
    title: {jmespath: JobAdName, regex: '^(.+?)\s*(?:[(（]J\d+[)）])?$'}
    reference: {jmespath: JobAdName, regex: '[(（](J\d+)[)）]$'}
    location: {jmespath: LocNames, many: true}
    employment_type: json:Kind
    date_posted: {jmespath: PostDate, regex: '^(?!0001).+'}
    valid_through: {jmespath: EndTime, regex: '^(?!0001|2222).+'}
    salary: json:Salary
    description: "json:[Duty, Require]"
