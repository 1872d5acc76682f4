#!lua
-- uses: queue seen
-- Ends leases whose results are stored. All of an ack is behind its token, so a replay, or an ack
-- from a node that was given up for dead, changes nothing.
-- In: stage, acks: {run, token, children, notes, part (its number from 1, if the ack is cut up),
--     more (only children and notes: the rest follows), retry {ms, work}, passed (stages
--     finished), failure, onward (work for the next stage), tallies, peaks, warnings, facts (for
--     its source: counts, peaks, parts)}.
-- Out: for each ack, 1 if it was taken.
local MAX_WARNINGS = 50
local MAX_MEMBERS = {reserves = 2000, shortcuts = 200, other = 20} -- see model/tallies.py
local stage, taken, sums = input.stage, {}, {}
local first = ({crawler = 1, parser = 2, filter = 3})[stage]

local function add(hash, field, by)
  local fields = sums[hash] or {}
  sums[hash], fields[field] = fields, (fields[field] or 0) + by
end

local function raise(hash, peaks)
  for name, value in pairs(peaks or {}) do
    if value > (tonumber(call('HGET', hash, name)) or -1) then
      call('HSET', hash, name, whole(value))
    end
  end
end

local function tell_source(run, ack, number)
  local facts, hash = ack.facts or {}, key.source(run, number)
  for name, by in pairs(facts.counts or {}) do add(hash, name, by) end
  raise(hash, facts.peaks)
  for part, members in pairs(facts.parts or {}) do
    add_to_part(run, number, part, members, MAX_MEMBERS[part] or MAX_MEMBERS.other)
  end
  if not ack.onward then end_source_work(run, number, ack.failure) end
end

local function finish(run, ack, work)
  local source = plan_of(run).managed and source_of(work) or 0
  if source > 0 then tell_source(run, ack, source) end
  local last = first + (ack.passed or 1) - 1
  for n = first, last do add(key.info(run, STAGES[n]), 'totalCnt', 1) end
  if ack.failure then
    add(key.info(run, STAGES[last]), 'failCnt', 1)
    note(run, STAGES[last], 'failed', ack.failure, work)
  end
  if ack.onward then
    push(run, STAGES[last + 1], '', 0, ack.onward)
    add(key.info(run, STAGES[last + 1]), 'ref', 1)
  end
  add(key.info(run, stage), 'ref', -1)
  for name, by in pairs(ack.tallies or {}) do add(key.tallies(run), name, by) end
  raise(key.tallies(run), ack.peaks)
  for _, warning in ipairs(ack.warnings or {}) do
    if call('SCARD', key.warnings(run)) < MAX_WARNINGS then
      call('SADD', key.warnings(run), warning)
    end
  end
end

-- Redis may refuse one part and run the next. The lease must not end without that part's links.
local function in_turn(ack)
  return not ack.part
    or ack.part == (tonumber(call('HGET', key.parts(ack.run, stage), ack.token)) or 0) + 1
end

for i, ack in ipairs(input.acks) do
  local run, token = ack.run, ack.token
  local plan = plan_of(run)
  local host, priority, work = held(run, stage, token)
  taken[i] = plan and work and in_turn(ack) and 1 or 0
  if taken[i] == 1 then
    if ack.children then enqueue(plan, ack.children) end
    for _, left in ipairs(ack.notes or {}) do note(run, stage, unpack(left)) end
    if ack.more then
      call('HSET', key.parts(run, stage), token, ack.part)
    else
      if ack.retry then
        call('ZADD', key.delayed(run), whole(now + ack.retry[1]),
          cmsgpack.pack(token, host, priority, ack.retry[2]))
        wake(run, stage, now + ack.retry[1])
        add(key.info(run, stage), 'retryCnt', 1)
      else
        finish(run, ack, work)
      end
      end_lease(run, stage, token, host)
    end
  end
end
for hash, fields in pairs(sums) do
  for field, by in pairs(fields) do call('HINCRBY', hash, field, by) end
end
wrap_up()
return taken
