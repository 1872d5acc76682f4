# One reply holds the whole board. From 10 February 2027 the API wants the employer's token; the
# public page has the same jobs in an attribute, under camelCase names and without dates.
title: Recruitee
hosts: [recruitee.com]
clues: [PublicApp]
urls:
  - '(?!(?:www|app|api|cdn|docs|support|blog|status|auth|jobs-widget)\.)[\w-]+\.recruitee\.com'
marks:
  - 'data-component=["'']PublicApp["'']'
missing: '^https?://(?:www\.)?recruitee\.com'
job_urls:
  '^(?P<site>https?://[^/]+)(?:/l/\w+)?(?P<job>/o/[^/?#]+)': "{site}{job}"
steps:
  api:
    request: {url: "{origin}/api/offers/"}
    empty: "json:offers == `[]`"
    list:
      rows: json:offers
      fields:
        url: json:careers_url
        title: json:title
        company: json:company_name
        location:
          many: true
          first:
            - "json:locations[1] && locations[].join(', ', [city || name, state, country][?@]) || null"
            - json:location
            - "json:locations[].join(', ', [city || name, state, country][?@])"
        country: json:country_code
        remote: json:remote
        workplace: "json:(hybrid && 'hybrid') || (remote && 'remote') || (on_site && 'onsite') || null"
        employment_type:
          - {jmespath: employment_type_code, regex: '^(full|part)time', template: "{value} time"}
          - json:employment_type_code
        education: {jmespath: education_code, regex: &degrees '^(high_school|associate|bachelor|master|doctorate)'}
        date_posted: ["json:published_at", "json:created_at"]
        valid_through: json:close_at
        description: {join: ["json:description", "json:requirements"]}
        salary: &salary
          parts:
            min: json:salary.min
            max: json:salary.max
            currency: json:salary.currency
            period: json:salary.period
  pages:
    request: {url: "{origin}/"}
    empty: {css: &props '[data-component="PublicApp"]::attr(data-props)', jmespath: "appConfig.offers == `[]`"}
    lacking: {field: date_posted}  # which each job's page has, as it has any text that is left out
    list:
      rows: {css: *props, jmespath: "appConfig.offers[?!status || status == 'published']"}
      fields:
        url:  # on the employer's own domain if it has one, as the API gives it
          parts:
            site:
              - css: *props
                jmespath: "appConfig.site.domainActivated && appConfig.site.host || null"
                template: "https://{value}"
                scope: page
              - {template: "{url.origin}"}
            slug: json:slug
          template: "{site}/o/{slug}"
        title: "json:(lookup(translations, primaryLangCode) || values(translations)[0]).title"
        company: {css: *props, jmespath: appConfig.site.name, scope: page}
        location:
          many: true
          first:
            - "json:locations[].values(translations)[0] | [].join(', ', [city || name, state, country][?@])"
            - json:city
        country: json:countryCode
        remote: json:remote
        workplace: "json:(hybrid && 'hybrid') || (remote && 'remote') || (onSite && 'onsite') || null"
        employment_type:
          - {jmespath: employmentType, regex: '^(full|part)time', template: "{value} time"}
          - json:employmentType
        education: {jmespath: education, regex: *degrees}
        description: "json:(lookup(translations, primaryLangCode) || values(translations)[0]).[descriptionHtml, requirementsHtml]"
        salary: *salary
