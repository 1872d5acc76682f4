# Rules say where the links are, and override fields. Fields without a rule are still found.
name: rules
seeds: http://127.0.0.1:8800/jobs
list:
  rows: li.job
  links: a.job-link::attr(href)
  fields:
    listed_on: {css: time, type: date}    # from the row, merged into the detail's record
  next: nav.pager a.next::attr(href)
  total: .total                           # `status` warns if fewer are found
detail:
  fields:
    title: h1.title::text
    salary: //dd[@class="salary"]         # XPath
    company_number: {css: .company a::attr(href), regex: '\d+', type: number}
