# A run each morning, once the task is added with `focuscrawl task add` and a node is running.
# `focuscrawl export schedule --changes` then gives what is new, changed and gone.
name: schedule
seeds: http://127.0.0.1:8800/jobs
schedule: {cron: "0 6 * * *", timezone: Asia/Shanghai}
refresh_after: 3d                         # don't ask again for a detail fetched since
keep_versions: 3
