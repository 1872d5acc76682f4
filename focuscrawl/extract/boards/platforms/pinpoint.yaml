# One reply holds the whole board, without dates. One board gave exactly 1,000, which may be a cap.
title: Pinpoint
hosts: [.pinpointhq.com]
clues: [pinpointhq.com]
urls:
  - '(?!(?:www|app|api|help|developers|status|trust)\.)[\w-]+\.pinpointhq\.com'
marks:
  - 'href=["''](?:/[a-z]{2}(?:-[A-Za-z]{2})?)?/postings/[0-9a-f]{8}-'
request: {url: "{origin}/postings.json"}
empty: "json:data == `[]`"
cap: 1000
list:
  rows: json:data
  fields:
    url: json:url
    title: json:title
    reference: json:job.requisition_id
    location:
      - "json:location.name == 'Remote' && location.name || null"
      - "json:join(', ', location.[city, province][?@])"
      - json:location.name
    workplace: json:workplace_type
    employment_type: ["json:employment_type_text", "json:employment_type"]
    valid_through: json:deadline_at
    description:
      join:
        - json:description
        - "json:key_responsibilities && [key_responsibilities_header, key_responsibilities]"
        - "json:skills_knowledge_expertise && [skills_knowledge_expertise_header, skills_knowledge_expertise]"
        - "json:benefits && [benefits_header, benefits]"
    salary:
      parts:
        min: "json:compensation_visible && compensation_minimum || null"
        max: "json:compensation_visible && compensation_maximum || null"
        currency: json:compensation_currency
        period: json:compensation_frequency
        text: "json:compensation_visible && compensation || null"
