#!lua
-- uses: queue
-- Leases work from the active runs, in proportion to their priorities.
-- In: stage, node, call, lastCall, spiders (a set; absent for all), only (a task), want, ttl,
--     horizon, delay (ms, for tasks that set none), flying (run -> this node's downloads),
--     version (of the served runs, as it last heard).
-- Out: {now, 1 if Redis has forgotten the node's last call, the runs that it serves as {version,
--     1 to start afresh, added, removed} (empty if it has that version), leases}; a lease is
--     {run, token, work, host, ms until it may be sent, the gate's delay, 1 if it is suspect}.
local stage, node = input.stage, input.node
local CREDIT = 32 -- turns that a run which had nothing to give may make up for
local ASKED_LATELY = 1000
local SPARE_HOSTS = 64 -- looked at beyond `want`, as some will be full or held
local LONGEST_WAIT = 300000 -- as in node/sources.py
local MAX_MOVED = 200 -- due retries, or links of a dead host, in one call

local WINDOW = 64 -- due runs that one call chooses among; the rest come first in the next
local AUDITED = 4

local last = tonumber(call('GET', key.call(node))) or 0
if input.call < last then return {math.floor(now), 0, {}, {}} end -- it was held up on its way
call('SET', key.call(node), input.call, 'PX', 3600000)
local leases = {}

local function grant(plan, host, priority, work, wait, delay)
  local run, token = plan.run, node .. ':' .. input.call .. '.' .. #leases
  call('HSET', key.doing(run, stage, node), token, cmsgpack.pack(host, priority, work))
  call('ZADD', key.leases(run, stage), whole(now + input.ttl), token)
  if plan.suspects == nil then
    plan.suspects = call('EXISTS', key.expiries(run, stage)) == 1
    call('SADD', key.leasing(), run)
  end
  local suspect = plan.suspects and call('HEXISTS', key.expiries(run, stage), redis.sha1hex(work))
  leases[#leases + 1] = {run, token, work, host, math.ceil(wait), delay, suspect or 0}
  return token
end

local gates = {}
local function gate_of(host)
  if not gates[host] then
    local saved = call('HMGET', key.gate(host), 'next', 'crawlDelay', 'heldUntil', 'failingSince',
      'limitedSince', 'pace')
    gates[host] = {
      next = math.max(now, tonumber(saved[1]) or 0),
      crawlDelay = tonumber(saved[2]) or 0,
      heldUntil = tonumber(saved[3]) or 0,
      failingSince = tonumber(saved[4]),
      limitedSince = tonumber(saved[5]),
      pace = tonumber(saved[6]) or 0,
      flying = call('ZCOUNT', key.gate_flying(host), now, '+inf'),
    }
  end
  return gates[host]
end

local function pop(run, priority, host)
  local todo = key.host_todo(run, priority, host)
  local work = call('LPOP', todo)
  if work and call('HINCRBY', key.hosts(run), host, -1) <= 0 then
    call('HDEL', key.hosts(run), host)
  end
  if call('EXISTS', todo) == 1 then return work, true end
  call('ZREM', key.ready(run, priority), host)
  if call('EXISTS', key.ready(run, priority)) == 0 then call('ZREM', key.levels(run), priority) end
  return work, false
end

-- Without this, a dead host with a long queue would keep its run open for days.
local moved = 0
local function why_give_up(plan, gate, limits)
  local since, held = gate.failingSince or gate.limitedSince, gate.heldUntil - now
  if held <= 0 or not (since or held > LONGEST_WAIT) then return nil end
  -- `giveUp` is there if someone waits for the run; see `Runs.give_up_after`.
  local saved = call('HMGET', key.plan(plan.run), 'began', 'giveUp', 'sources')
  if held > LONGEST_WAIT and saved[2] and (tonumber(saved[3]) or 0) > 1 then
    return 'the host asked for a long wait with Retry-After'
  end
  local failing = now - math.max(since or now, tonumber(saved[1]))
  -- A host that limits us is alive, so it gets the task's whole patience.
  if since and failing >= (gate.failingSince and tonumber(saved[2]) or limits.giveUp) then
    local doing = gate.failingSince and 'failing for give_up_after' or 'answering HTTP 429'
    return 'the host kept ' .. doing
  end
end

local function give_up(plan, priority, host, gate, limits)
  local why = why_give_up(plan, gate, limits)
  if not why then return false end
  local work, more = nil, true
  while more and moved < MAX_MOVED do
    work, more = pop(plan.run, priority, host)
    moved = moved + 1
    if work then abandon(plan.run, stage, why, work) end
  end
  return true
end

-- Leases one link of the host if its gate allows. Returns whether it did, and may do so again.
local function try_host(plan, priority, host)
  local run, gate, limits = plan.run, gate_of(host), limits_of(plan, host)
  if give_up(plan, priority, host, gate, limits) then return false, false end
  local at = math.max(gate.next, gate.heldUntil)
  -- A failing host is probed with one request at a time.
  if at > now + input.horizon or gate.flying >= ((gate.failingSince or gate.limitedSince) and 1 or limits.perHost) then
    call('ZADD', key.ready(run, priority), 'XX', math.max(now, at - input.horizon), host)
    return false, false
  end
  local work, more = pop(run, priority, host)
  if not work then return false, false end
  local delay = math.max(limits.delay or input.delay, gate.crawlDelay, gate.pace)
  local token = grant(plan, host, priority, work, at - now, delay)
  call('HSET', key.flying(run), token, host)
  call('ZADD', key.gate_flying(host), whole(now + input.ttl), token)
  gate.next, gate.flying, gate.used = at + delay, gate.flying + 1, true
  gate.delay = delay
  -- The fraction keeps the hosts in the order in which they were served.
  if more then call('ZADD', key.ready(run, priority), 'XX', now + #leases / 1e3, host) end
  return true, more
end

-- A function that leases one of the run's links and returns true, or returns false for good.
-- It goes down the priorities, and round the ready hosts of each.
local function crawler_source(plan)
  local run, spider = plan.run, plan.spider
  local due = call('ZRANGE', key.delayed(run), '-inf', now, 'BYSCORE', 'LIMIT', 0, MAX_MOVED)
  for i = #due, 1, -1 do
    local _, host, priority, work = cmsgpack.unpack(due[i])
    push(run, stage, host, priority, work, true)
    call('ZREM', key.delayed(run), due[i])
  end

  -- Each node that wants work gets a share of the slots, or the first would keep them all.
  local flying = call('HLEN', key.flying(run))
  local widest = plan.widest or plan.perHost
  local slots = slots_of(plan, flying)
  local usable = math.min(slots, flying + widest * call('HLEN', key.hosts(run)))
  local askers = call('ZCARD', key.askers(spider))
    + call('ZCARD', key.askers(spider .. ':' .. run:match('^(.*):')))
  local share = math.ceil(usable / math.max(1, askers))
  local room = math.min(slots - flying, share - (input.flying[run] or 0))

  local levels, level, hosts, at = nil, 0, {}, 1
  return function()
    levels = levels or call('ZRANGE', key.levels(run), 0, 255, 'REV')
    while room > 0 do
      local host = hosts[at]
      if host then
        at = at + 1
        local leased, again = try_host(plan, levels[level], host)
        if again then hosts[#hosts + 1] = host end
        if leased then
          room = room - 1
          return true
        end
      elseif level < #levels then
        level, at = level + 1, 1
        hosts = call('ZRANGE', key.ready(run, levels[level]), '-inf', now + 1, 'BYSCORE',
          'LIMIT', 0, input.want + SPARE_HOSTS)
      else
        break
      end
    end
    return false
  end
end

local function stage_source(plan)
  return function()
    local work = call('LPOP', key.todo(plan.run, stage))
    return work and grant(plan, '', 0, work, 0, 0)
  end
end

-- Takes back what was granted in replies that never reached the node.
local function take_back_unheard(run)
  local unheard, place = {}, {}
  for _, token in ipairs(call('HKEYS', key.doing(run, stage, node))) do
    local number, index = token:match(':(%d+)%.(%d+)$')
    if tonumber(number) > input.lastCall then
      unheard[#unheard + 1], place[token] = token, tonumber(index)
    end
  end
  table.sort(unheard, function(one, other) return place[one] > place[other] end)
  for _, token in ipairs(unheard) do hand_back(run, stage, token) end
  moved = moved + #unheard
end

if stage == 'crawler' then
  for name in pairs(input.spiders) do
    local spider = input.only and name .. ':' .. input.only or name
    call('ZREMRANGEBYSCORE', key.askers(spider), '-inf', now - ASKED_LATELY)
    if input.want > 0 then
      call('ZADD', key.askers(spider), whole(now), node)
      call('PEXPIRE', key.askers(spider), ASKED_LATELY)
    end
  end
end

if last > input.lastCall then
  for _, run in ipairs(call('SMEMBERS', key.leasing())) do
    if plan_of(run) then take_back_unheard(run) end
  end
end

local function is_served(plan)
  local task, flag = plan.run:match('^(.*):(.*)$')
  return plan.switch ~= STOP and call('HGET', key.active(), task) == flag
end

-- Checks a few runs against the indexes, which format 1 didn't have.
local audited = call('HRANDFIELD', key.active(), AUDITED, 'WITHVALUES')
for i = 1, #audited, 2 do
  local run = audited[i] .. ':' .. audited[i + 1]
  local plan = plan_of(run)
  if not plan or plan.switch == STOP then
    set_served(run, nil)
  elseif call('HEXISTS', key.served(), run) == 0 then
    set_served(run, plan.spider)
    call('SADD', key.leasing(), run)
    for _, each in ipairs(STAGES) do wake(run, each) end
  end
end

local function is_for_this_node(run, spider)
  return (not input.spiders or input.spiders[spider])
    and (not input.only or run:match('^(.*):') == input.only)
end

-- Only what has changed, if the log still reaches back to the node's version.
local function served_since(version)
  local newest = call('XREVRANGE', key.served_log(), '+', '-', 'COUNT', 1)[1]
  newest = newest and newest[1] or '0-0'
  if newest == version then return {} end
  local log = version and call('XRANGE', key.served_log(), version, '+') or {}
  local is_whole, added, removed = not log[1] or log[1][1] ~= version, {}, {}
  if is_whole then
    local found = call('HGETALL', key.served())
    for i = 1, #found, 2 do
      if is_for_this_node(found[i], found[i + 1]) then added[#added + 1] = found[i] end
    end
  else
    for i = 2, #log do
      local run = log[i][2][2]
      local spider = call('HGET', key.served(), run)
      table.insert(spider and is_for_this_node(run, spider) and added or removed, run)
    end
  end
  return {newest, is_whole and 1 or 0, added, removed}
end
local served = served_since(input.version)

-- When the run may next have work for this stage, if nothing is added; nil for never.
local function next_due(run)
  if stage ~= 'crawler' then return call('EXISTS', key.todo(run, stage)) == 1 and now or nil end
  local soonest = tonumber(call('ZRANGE', key.delayed(run), 0, 0, 'WITHSCORES')[2])
  for _, level in ipairs(call('ZRANGE', key.levels(run), 0, -1)) do
    local at = tonumber(call('ZRANGE', key.ready(run, level), 0, 0, 'WITHSCORES')[2])
    soonest = math.min(soonest or math.huge, at or now)
    if soonest <= now then return now end
  end
  return soonest and math.max(soonest, now)
end

local sources = {}
local turn_field = stage .. 'Turn'
local function consider(index, spider, candidates)
  local clock = stage .. ':' .. spider
  local earliest = (tonumber(call('HGET', key.clocks(), clock)) or 0) - CREDIT
  for _, run in ipairs(candidates) do
    local turn = math.max(tonumber(call('HGET', key.plan(run), turn_field)) or 0, earliest)
    sources[#sources + 1] = {run = run, index = index, clock = clock, turn = turn}
  end
end

-- Only a run whose turn comes is read whole.
local function open(source)
  local plan = plan_of(source.run)
  if not plan or not is_served(plan) or (plan.switch == PAUSE and stage == 'crawler') then
    call('ZREM', source.index, source.run)
    return nil
  end
  source.plan = plan
  return (stage == 'crawler' and crawler_source or stage_source)(plan)
end

for spider in pairs(input.want > 0 and (input.spiders or {[''] = true}) or {}) do
  local index = due_key(stage, spider)
  if input.only then
    local run = input.only .. ':' .. (call('HGET', key.active(), input.only) or '')
    if call('ZSCORE', index, run) then consider(index, spider, {run}) end
  else
    consider(index, spider, call('ZRANGE', index, '-inf', now + 1, 'BYSCORE', 'LIMIT', 0, WINDOW))
  end
end

-- Stride scheduling: the run that is furthest behind goes next, and moves on by 1 / priority.
while #leases < input.want do
  local first
  for _, source in ipairs(sources) do
    if not source.empty and (not first or source.turn < first.turn) then first = source end
  end
  if not first then break end
  first.take = first.take or open(first)
  if first.take and first.take() then
    first.turn, first.used = first.turn + 1 / math.max(first.plan.priority, 0.1), true
  else
    first.empty = true
  end
end

for _, source in ipairs(sources) do
  if source.take then
    local run = source.plan.run
    local at = now
    if source.empty then at = next_due(run) end
    if at then call('ZADD', source.index, at, run) else call('ZREM', source.index, run) end
  end
  if source.used then
    call('HSET', key.plan(source.plan.run), turn_field, source.turn)
    if source.turn > (tonumber(call('HGET', key.clocks(), source.clock)) or 0) then
      call('HSET', key.clocks(), source.clock, source.turn)
    end
    if stage == 'crawler' then show_free_slots(source.plan) end
  end
end
for host, gate in pairs(gates) do
  if gate.used then
    call('HSET', key.gate(host), 'next', gate.next, 'delay', gate.delay)
    call('PEXPIRE', key.gate(host), whole(gate.next - now + GATE_MEMORY))
    call('ZREMRANGEBYSCORE', key.gate_flying(host), '-inf', now - GATE_MEMORY)
    call('PEXPIRE', key.gate_flying(host), GATE_MEMORY)
  end
end
if moved > 0 then wrap_up() end
return {math.floor(now), last < input.lastCall and 1 or 0, served, leases}
