#!lua
-- uses: queue seen
-- Queues what a node of the add-on made itself, and seals the run once no node is still starting.
-- In: run, node, more (its start() may yield more), ttl, starts: {child, mark} each. Every node
--     yields the same start requests, so one with a mark is taken once in a run.
-- Out: 1, or 0 if the run takes no more.
local UNFED = 2000 -- ms
local run = input.run
local plan = plan_of(run)
if not plan or plan.switch == STOP or call('HGET', key.plan(run), 'phase') == 'done' then
  return 0
end
for _, start in ipairs(input.starts) do
  local child, mark = unpack(start)
  if not mark or call('SISMEMBER', key.started(run), mark) == 0 then
    enqueue(plan, {child})
    if mark then call('SADD', key.started(run), mark) end
  end
end
local starting = key.starting(run)
if input.more then
  call('ZADD', starting, whole(now + input.ttl), input.node)
else
  call('ZREM', starting, input.node)
end
call('ZREMRANGEBYSCORE', starting, '-inf', now)
-- Whoever has just begun the run is about to feed it.
local open = call('EXISTS', starting) == 1 or (ref(run, 'crawler') == 0
  and call('HGET', key.info(run, 'crawler'), 'totalCnt') == '0'
  and now - tonumber(call('HGET', key.plan(run), 'began')) < UNFED)
call('HSET', key.plan(run), 'phase', open and 'seeding' or 'sealed')
settle(plan)
return 1
