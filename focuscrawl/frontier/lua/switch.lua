#!lua flags=allow-oom
-- Sets a run's switch. Orders are numbered, so an old one that arrives late does nothing.
-- In: run, switch, order (absent: this is the newest).
local plan = plan_of(input.run)
if not plan or plan.switch == STOP then return end
local last = tonumber(call('HGET', key.plan(input.run), 'order')) or 0
local order = input.order or last + 1
if order > last then
  call('HSET', key.plan(input.run), 'order', order)
  call('HSET', key.info(input.run, 'crawler'), 'switch', input.switch)
  if tostring(input.switch) == STOP then set_served(input.run, nil) end
  wake(input.run, 'crawler')
  note_change(plan)
end
