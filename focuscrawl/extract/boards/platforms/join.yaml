# Five jobs a page, in the page's Next.js data. The number that starts a job's URL changes when the
# job is renewed, so its record goes by `id`.
title: JOIN
hosts: [join.com]
urls:
  - '(?:www\.)?join\.com/(?:[a-z]{2}/)?companies/(?!sitemap)(?P<board>[\w-]+)'
home: https://join.com/companies/{board}
steps:
  company page:
    request: {url: "https://join.com/companies/{board}?page=1"}
    empty: {css: &data "script#__NEXT_DATA__", jmespath: "props.pageProps.initialState.jobs.items == `[]`"}
    closed: {css: *data, jmespath: "props.pageProps.initialState.job.status | @ && @ != 'ONLINE'"}
    list:
      rows: {css: *data, jmespath: props.pageProps.initialState.jobs.items}
      links: {jmespath: idParam, template: "{url.origin}/companies/{board}/{value}"}
      fields:
        identity: {jmespath: id, template: "https://join.com/companies/{board}/{value}"}
        title: json:title
        company: {css: *data, jmespath: props.pageProps.initialState.company.name, scope: page}
        location: "json:join(', ', city.[cityName, countryName][?@])"
        country: json:country.iso3166
        workplace: json:workplaceType
        date_posted: json:createdAt
      paging: {param: page}
      total: {css: *data, jmespath: props.pageProps.initialState.jobs.pagination.total}
    detail:
      fields:
        employment_type: {css: *data, jmespath: props.pageProps.initialState.job.employmentType.googleType}
        description: {css: *data, jmespath: props.pageProps.initialState.job.schemaDescription}
