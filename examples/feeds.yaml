# RSS and Atom. A job that both feeds name is fetched once.
name: feeds
feeds:
  - http://127.0.0.1:8800/feed.rss
  - http://127.0.0.1:8800/feed.atom
