# With no `detail`, each page gives its URL, title and main text.
name: whole-site
spider: website
seeds: http://127.0.0.1:8800/docs/
follow:
  allow: /docs/
  deny: /docs/billing
