# Jobs that only members see. The password stays in the nodes' environment.
#
#   python -m focuscrawl.demo.board --port 8800 &
#   BOARD_USER=member BOARD_PASSWORD=open-sesame focuscrawl crawl examples/login.yaml
name: login
seeds:
  - http://127.0.0.1:8800/members/jobs
login:
  url: http://127.0.0.1:8800/login
  fields:
    username: ${BOARD_USER}
    password: ${BOARD_PASSWORD}
  logged_in: .logout
list:
  links: a.job-link::attr(href)
  next: nav.pager a::attr(href)
limits: {delay: 0.1}
