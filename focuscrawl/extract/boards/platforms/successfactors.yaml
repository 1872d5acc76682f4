# Career sites, which run on the employer's domain. They list jobs in a table or in tiles, and the
# job page has microdata.
title: SuccessFactors
hosts: [.jobs2web.com]
clues: [rmkcdn.successfactors, j2w]
urls:
  - '(?!www\.)[\w-]+\.jobs2web\.com'
marks:
  - 'rmkcdn\.successfactors\.(?:com|eu)'
  - '(?:src|href)=["''][^"''<>]{0,200}[/.]j2w[/.]'
missing: '/errorpage/'
steps:
  search page:
    request: {url: "{origin}/search/?q=&startrow=0"}
    empty: ["#noresults", "(//*[@id='searchresults'] and not(//a[contains(@href, '/job/')]))"]
    list:
      rows: tr.data-row
      links: a.jobTitle-link
      fields: {title: a.jobTitle-link}
      paging: {by: offset, param: startrow}
      total: "(//span[has-class('paginationLabel')])[1]/b[last()]"
    detail: &job
      fields:
        company: 'meta[itemprop="hiringOrganization"]::attr(content)'
        location: {css: .jobGeoLocation, many: true}
        employment_type: '[data-careersite-propertyid="shifttype"]'
        description: ['[itemprop="description"]', .jobdescription]
  tiles:
    request: {url: "{origin}/tile-search-results/?startrow=0"}
    empty: {regex: '\A\s*(?:<!--.*?-->\s*|</?(?:ul|!DOCTYPE)[^<>]*>\s*)*+\Z'}
    list:
      rows: li.job-tile
      links: [a.jobTitle-link, 'a[href*="/job/"]', "./@data-url"]
      fields: {title: a.jobTitle-link}
      paging: {by: offset, param: startrow}
    detail: *job
  feed:
    request: {url: "{origin}/googlefeed.xml"}
    list:
      rows: //item
      fields:
        url: ./link
        title: ./title
        company: ./employer
        location: ./location
        valid_through: ./expiration_date
        description: ./description
