# One reply holds the whole board.
urls:
  - '(?!(?:www|app|api|cdn|docs|support|blog|status|auth|jobs-widget)\.)(?P<board>[\w-]+)\.recruitee\.com'
home: https://{board}.recruitee.com/
request:
  url: https://{board}.recruitee.com/api/offers/
list:
  rows: json:offers
  fields:
    url: json:careers_url
    title: json:title
    company: json:company_name
    location: json:location
    remote: json:remote
    employment_type:
      - {jmespath: employment_type_code, regex: '^(full|part)time', template: "{value} time"}
      - json:employment_type_code
    education: {jmespath: education_code, regex: '^(high_school|associate|bachelor|master|doctorate)'}
    date_posted: ["json:published_at", "json:created_at"]
    valid_through: json:close_at
    description: {join: ["json:description", "json:requirements"]}
    salary:
      parts:
        min: json:salary.min
        max: json:salary.max
        currency: json:salary.currency
        period: json:salary.period
