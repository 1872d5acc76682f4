#!lua
-- uses: queue seen
-- Queues requests that no page led to, and takes each out of the inbox in the same step.
-- In: run, entries: {raw (its inbox entry, if any), children, fault, work (for the failed list),
--     forgiven (stage -> failures that no longer count), sources (to open)}.
-- Out: how many entries were taken, or -1 if the run takes no more.
local run = input.run
local plan = plan_of(run)
if not plan or plan.switch == STOP or call('HGET', key.plan(run), 'phase') == 'done' then
  return -1
end

local kind = call('TYPE', plan.inbox).ok
local function take(raw)
  if kind == 'set' then return call('SREM', plan.inbox, raw) == 1 end
  if kind == 'zset' then return call('ZREM', plan.inbox, raw) == 1 end
  -- The count bounds the search: an entry that another node took isn't sought in a long list.
  return kind == 'list' and call('LPOS', plan.inbox, raw, 'RANK', -1, 'MAXLEN', 1000)
    and call('LREM', plan.inbox, -1, raw) == 1
end

local taken, made = 0, 0
for _, entry in ipairs(input.entries) do
  if not entry.raw or take(entry.raw) then
    taken = taken + 1
    open_sources(run, entry.sources)
    made = made + enqueue(plan, entry.children)
    for stage, n in pairs(entry.forgiven or {}) do
      local counted = tonumber(call('HGET', key.info(run, stage), 'failCnt'))
      count(run, stage, 'failCnt', -math.min(n, counted))
    end
    if entry.fault then
      count(run, 'crawler', 'ref', 1)
      fail(run, 'crawler', entry.fault, entry.work)
    end
  end
end
if made > 0 then revive(plan) end
settle(plan)
return taken
