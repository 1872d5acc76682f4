# One reply holds the whole board. Where it comes without the text, the job's page has JSON-LD.
title: Breezy
hosts: [.breezy.hr]
clues: [/p/]
urls:
  - '(?!(?:www|app|api|help|developer|status|[\w-]+-cdn)\.)[\w-]+\.breezy\.hr'
marks:
  - 'href=["''](?:https?://[\w.:-]+(?<!breezy\.hr))?/p/[0-9a-f]{12}-\w'
missing: '^https?://(?:www\.)?breezy\.hr'
request: {url: "{origin}/json?verbose=true"}
empty: {regex: '^\s*\[\s*\]\s*$'}
lacking: {field: description}
list:
  rows: "json:[*]"
  fields:
    url: json:url
    title: json:name
    company: json:company.name
    location: {first: ["json:locations[].name", "json:location.name"], many: true}
    country: json:location.country.id
    remote: "json:location.remote_details.value != 'hybrid' && location.is_remote"
    workplace: "json:location.remote_details.value == 'hybrid' && 'hybrid' || null"
    employment_type: ["json:type.name", "json:type.id"]
    date_posted: json:published_date
    salary: json:salary
    description: json:description
