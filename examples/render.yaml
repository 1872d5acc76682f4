# A list that JavaScript draws, with a "load more" button. It needs Chromium and the `browser` extra.
#
#   python -m focuscrawl.demo.board --port 8800 &
#   focuscrawl crawl examples/render.yaml
name: render
seeds:
  - http://127.0.0.1:8800/js/more
render:
  pages: list # the jobs' own pages need no browser
  wait_for: a.job-link
  click: button.load-more # for /js/scroll, use `scroll: true` instead
list:
  links: a.job-link::attr(href)
limits: {delay: 0.1}
