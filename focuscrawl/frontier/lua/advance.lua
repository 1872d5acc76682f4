#!lua
-- uses: queue seen
-- Moves sources on: to more links, to a wait for another source, or to their end.
-- In: run, steps: {number, turn (as it was read), progress, children, spent (part -> members to
--     take out), cleared (parts), judged, outcome (it is settled), waitsFor (a source),
--     untilJudged (else until that has no work)}.
-- Out: for each step, 1 if the source was still as it had been read.
local run, taken = input.run, {}
local plan = plan_of(run)
if not plan then return taken end
local drained = all_refs(run) == 0 -- so a source's own count can't hold the run up

local function must_wait(step)
  if call('SISMEMBER', key.sources_open(run), step.waitsFor) == 0 then return false end
  local other = call('HMGET', key.source(run, step.waitsFor), 'judged', 'ref')
  return not other[1] and (step.untilJudged or (tonumber(other[2]) or 0) > 0)
end

local function settle_source(hash, step)
  local before = call('HGET', hash, 'outcome')
  -- As `tallies.name` in model/tallies.py.
  if before then call('HINCRBY', key.tallies(run), 'outcome|sources|' .. before, -1) end
  call('HINCRBY', key.tallies(run), 'outcome|sources|' .. step.outcome, 1)
  call('HSET', hash, 'outcome', step.outcome)
  call('SREM', key.sources_open(run), step.number)
end

local function advance(hash, step)
  local number = step.number
  call('HINCRBY', hash, 'turn', 1)
  call('HSET', hash, 'progress', step.progress, 'ref', 0)
  for part, members in pairs(step.spent or {}) do
    for _, member in ipairs(members) do
      call('HINCRBY', hash, '#' .. part, -call('SREM', key.source_part(run, number, part), member))
    end
  end
  for _, part in ipairs(step.cleared or {}) do
    if call('HDEL', hash, '#' .. part) == 1 then
      call('UNLINK', key.source_part(run, number, part))
    end
  end
  if step.judged then
    call('HSET', hash, 'judged', 1)
    wake_waiters(run, number)
  end
  if step.outcome then return settle_source(hash, step) end
  if enqueue(plan, step.children or {}) > 0 then revive(plan) else make_due(run, number) end
end

for i, step in ipairs(input.steps) do
  local hash = key.source(run, step.number)
  local saved = call('HMGET', hash, 'turn', 'ref')
  local idle = drained or (tonumber(saved[2]) or 0) <= 0
  local open = call('SISMEMBER', key.sources_open(run), step.number) == 1
  taken[i] = open and idle and tonumber(saved[1]) == step.turn and 1 or 0
  if taken[i] == 1 or not idle or not open then call('SREM', key.sources_due(run), step.number) end
  if taken[i] == 1 and step.progress then
    advance(hash, step)
  elseif taken[i] == 1 and step.waitsFor and must_wait(step) then
    call('SADD', key.source_part(run, step.waitsFor, 'waiters'), step.number)
  elseif taken[i] == 1 then
    call('SADD', key.sources_due(run), step.number)
  end
end
settle(plan)
return taken
