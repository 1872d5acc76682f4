# A spreadsheet of employers, crawled each morning, as in docs/tutorial.md.
# `python -m focuscrawl.demo.practice` serves the sites, and shows alerts if you first
# `export TEAM_CHAT_URL=json://127.0.0.1:8811`.
name: employers
seed_file: employers.csv                  # each job gets its row's company and `source_sector`
sites:                                    # rules and limits for one employer; the rest need none
  127.0.0.1:8801:
    detail:
      fields: {apply_to: "a[href^=mailto]::attr(href)"}
    limits: {delay: 0.5}
schedule: {cron: "0 6 * * *", timezone: Europe/London}
alerts:
  - where: ["title~any(engineer, developer)"]
    to: ${TEAM_CHAT_URL}
