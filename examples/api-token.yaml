# A JSON API where each reply holds the token for the next.
name: api-token
seeds: http://127.0.0.1:8800/api/jobs
list:
  rows: json:jobs
  links: json:url
  paging: {param: token, token: "json:next_token"}
