#!lua
-- Makes a run's keys, unless its task has an active run.
-- In: task, flag, rules (JSON), definition (JSON), sites (host -> its limits as JSON; optional).
-- Out: the flag of the task's active run, this one or another; 0 if this one has been and gone.
local active = call('HGET', key.active(), input.task)
if active and plan_of(input.task .. ':' .. active) then return active end

local run = input.task .. ':' .. input.flag
if call('EXISTS', key.plan(run)) == 1 then return 0 end
local rules = cjson.decode(input.rules)
call('HSET', key.plan(run), 'rules', input.rules, 'definition', input.definition,
  'phase', 'seeding', 'cursor', '', 'began', whole(now))
for host, limits in pairs(input.sites or {}) do
  call('HSET', key.plan(run), 'site:' .. host, limits)
end
call('HSET', key.info(run, 'parser'), 'totalCnt', 0, 'failCnt', 0, 'ref', 0, 'crawlerStatus', 0)
call('HSET', key.info(run, 'filter'), 'totalCnt', 0, 'failCnt', 0, 'ref', 0, 'parserStatus', 0)
call('HSET', key.info(run, 'crawler'), 'totalCnt', 0, 'failCnt', 0, 'ref', 0, 'switch', 1,
  'status', 1, 'priority', rules.priority, 'retryCnt', 0, 'lastFetchTime', 0,
  'maxThreadCnt', rules.concurrency, 'remainThreadCnt', rules.concurrency)
if active then set_served(input.task .. ':' .. active, nil) end
call('HSET', key.active(), input.task, input.flag)
set_served(run, rules.spider)
if rules.managed then
  call('SADD', key.runs(), run)
  call('SADD', key.unwatched(), run)
else
  call('HSET', key.latest(), input.task, input.flag)
end
return input.flag
