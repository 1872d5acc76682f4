# A search that is a POSTed form. Paging changes `page` in the form's body.
name: search-post
searches:
  url: http://127.0.0.1:8800/search
  form: {q: "{keyword}", page: 1}
  values: {keyword: [e, 工程师]}
list:
  links: a.job-link
  paging: {param: page}
