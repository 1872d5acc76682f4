# One feed holds the whole board, without dates. The HTML board links to each job by another URL.
title: JazzHR
hosts: [.applytojob.com, .jazz.co]
clues: [resumator]
urls:
  - '(?!(?:www|app)\.)(?P<board>[\w-]+)\.applytojob\.com'
  - 'app\.jazz\.co/(?:feeds/export/jobs|widgets/(?:basic|buttons)/create)/(?P<board>[\w-]+)'
marks:
  - '//(?!www\.|app\.)(?P<board>[\w-]+)\.applytojob\.com/apply/'
missing: '^https?://(?:www|info)\.jazzhr\.com|/notfound'
home: https://{board}.applytojob.com/apply
job_urls:
  '^https?://(?P<job>[\w-]+\.applytojob\.com/apply/[^?#]+)': https://{job}
identities:
  '^https?://(?P<host>[^/]+)/apply/(?:jobs/details/)?(?P<code>\w{6,})': https://{host}/apply/{code}
steps:
  feed:
    request: {url: "https://app.jazz.co/feeds/export/jobs/{board}"}
    empty: "/jobs[not(job[not(status) or status = 'Open'])] and true()"
    list:
      rows: "//job[not(status) or status = 'Open']"
      fields:
        url: ./url
        title: ./title
        company: {xpath: /jobs/company, scope: page}
        location: {xpath: "concat(./city, ', ', ./state, ', ', ./country)", regex: '\w.*[\w).]'}
        employment_type: ./type
        description: ./description
  pages:
    request: {url: "https://{board}.applytojob.com/apply/jobs/"}
    empty: "(//table[@id = 'jobs_table'][not(.//a)] and true())"
    list:
      links: a.job_title_link
    detail:
      fields: {description: div.job_description}
