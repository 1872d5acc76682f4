#!lua
-- uses: queue seen
-- Queues a run's next seeds or checks, if no one else has.
-- In: run, was {phase, cursor}, becomes {phase, cursor}, children, sources (to open).
-- Out: 1 if it was this caller's turn, else 0.
local plan = plan_of(input.run)
if not plan then return 0 end
local at = call('HMGET', key.plan(input.run), 'phase', 'cursor')
if at[1] ~= input.was[1] or at[2] ~= input.was[2] then return 0 end
open_sources(input.run, input.sources)
enqueue(plan, input.children)
call('HSET', key.plan(input.run), 'phase', input.becomes[1], 'cursor', input.becomes[2])
settle(plan)
return 1
