#!lua flags=allow-oom
-- Takes a run out of service, so that its task can have another.
-- In: task, flag, cleared (from now on, all scripts refuse it).
if call('HGET', key.active(), input.task) == input.flag then
  call('HDEL', key.active(), input.task)
end
local plan = key.plan(input.task .. ':' .. input.flag)
if input.cleared and call('EXISTS', plan) == 1 then call('HSET', plan, 'cleared', 1) end
