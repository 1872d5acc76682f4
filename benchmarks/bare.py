"""The practical limit: fetch, extract and store in bulk, with no Scrapy, Redis or guarantees.

It prints a line when it is ready, and crawls the URLs on the line that it then reads.
"""

import asyncio
import os
import sys
from urllib.parse import urljoin

import aiohttp
import frostwork
import pymongo
import uvloop

from benchmarks import rules

WORKERS = 16
BATCH = 100


async def crawl(db, seeds):
    todo, seen, pages, records = asyncio.Queue(), set(), [], []
    for seed in seeds:
        todo.put_nowait((seed, False))

    async def flush():
        batch = pages[:], records[:]
        pages.clear()
        records.clear()
        if batch[0]:
            await asyncio.to_thread(db.pages.insert_many, batch[0])
            await asyncio.to_thread(db.records.insert_many, batch[1])

    async def work(session):
        while True:
            url, is_job = await todo.get()
            async with session.get(url) as answer:
                body = await answer.read()
            if is_job:
                columns = frostwork.extract(body, list(rules.FIELDS.values()))
                records.append(rules.record(url, dict(zip(rules.FIELDS, columns, strict=True))))
                pages.append({"url": url, "body": body})
                if len(pages) >= BATCH:
                    await flush()
            else:
                jobs, lists = frostwork.extract(body, [rules.LINKS, rules.NEXT])
                for href in jobs + lists:
                    if (link := urljoin(url, href)) not in seen:
                        seen.add(link)
                        todo.put_nowait((link, href in jobs))
            todo.task_done()

    async with aiohttp.ClientSession() as session:
        workers = [asyncio.create_task(work(session)) for _ in range(WORKERS)]
        await todo.join()
        await flush()
        for worker in workers:
            worker.cancel()


if __name__ == "__main__":
    database = pymongo.MongoClient(os.environ["FOCUSCRAWL_MONGO_URL"]).get_default_database()
    database.command("ping")
    print("ready", flush=True)
    for seeds in sys.stdin:
        uvloop.run(crawl(database, seeds.split()))
