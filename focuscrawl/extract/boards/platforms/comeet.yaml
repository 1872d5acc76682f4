# The board's page holds all jobs in a script. A job in several places repeats with a longer uid.
title: Comeet
hosts: [comeet.co]
urls:
  - '(?:www\.)?comeet\.com?/jobs/(?P<board>[\w.-]+)/(?P<uid>\w{2}\.\w{3})'
defaults: {board: careers}  # the widget gives only the uid and a token
home: https://www.comeet.com/jobs/{board}/{uid}
embeds:
  - '(?s)\A(?=.*?\btoken["'']?\s*:\s*["''](?P<token>\w+)).*?["'']company-uid["'']\s*:\s*["''](?P<uid>\w{2}\.\w{3})'
steps:
  board page:
    request: {url: "https://www.comeet.com/jobs/{board}/{uid}"}
    empty: {regex: 'COMPANY_POSITIONS_DATA\s*=\s*\[\s*\]'}
    list:
      rows:
        xpath: "//script[contains(., 'COMPANY_POSITIONS_DATA')]"
        jmespath: "[?uid && name && !is_internal]"
      fields: &fields
        url: {jmespath: url_comeet_hosted_page, regex: '^(.+?)(?:-\w{2}\.\w{3})?$'}
        title: json:name
        company: json:company_name
        reference: json:internal_use_custom_id
        location: ["json:location.city && join(', ', location.[city, state, country][?@])", "json:location.name"]
        country: json:location.country
        remote: json:location.is_remote
        workplace: json:workplace_type
        employment_type: json:employment_type
        description: "json:(custom_fields.details || details)[?value].[name, value]"
  api:
    request: {url: "https://www.comeet.co/careers-api/2.0/company/{uid}/positions?token={token}&details=true"}
    empty: {regex: '^\s*\[\s*\]\s*$'}
    list:
      rows: "json:[?!is_internal]"
      fields: *fields
