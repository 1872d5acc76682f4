#!lua flags=allow-oom
-- Takes a run out of service, so that its task can have another.
-- In: task, flag, cleared (from now on, all scripts refuse it).
if call('HGET', key.active(), input.task) == input.flag then
  call('HDEL', key.active(), input.task)
end
local run = input.task .. ':' .. input.flag
local plan, spider = key.plan(run), plan_of(run) and plan_of(run).spider
set_served(run, nil)
for _, index in ipairs({key.leasing(), key.unwatched(), key.uncopied()}) do call('SREM', index, run) end
call('ZREM', key.snoozed(), run)
for _, stage in ipairs(spider and STAGES or {}) do call('ZREM', due_key(stage, spider), run) end
if input.cleared and call('EXISTS', plan) == 1 then call('HSET', plan, 'cleared', 1) end
