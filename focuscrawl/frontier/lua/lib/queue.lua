-- Moves work between todo and doing. The crawler's todo is one list per priority and host.

local function push(run, stage, host, priority, work, front)
  local command = front and 'LPUSH' or 'RPUSH'
  if stage ~= 'crawler' then
    return call(command, key.todo(run, stage), work) == 1 and wake(run, stage)
  end
  if call(command, key.host_todo(run, priority, host), work) == 1 then
    call('ZADD', key.ready(run, priority), 'NX', now, host)
    call('ZADD', key.levels(run), priority, priority)
    wake(run, stage)
  end
  call('HINCRBY', key.hosts(run), host, 1)
end

-- The host, priority and work of a lease; nil if the token is no longer good.
local function held(run, stage, token)
  local packed = call('HGET', key.doing(run, stage, holder(token)), token)
  if packed then return cmsgpack.unpack(packed) end
end

-- The run's cap on requests in flight. If its task sets none, each host with work adds its own.
local function slots_of(plan, flying)
  if not plan.grows then return plan.concurrency end
  local hosts = call('HLEN', key.hosts(plan.run))
  return math.max(plan.concurrency, flying + (plan.widest or plan.perHost) * hosts)
end

local function show_free_slots(plan)
  local flying = call('HLEN', key.flying(plan.run))
  local slots = slots_of(plan, flying)
  call('HSET', key.info(plan.run, 'crawler'),
    'maxThreadCnt', slots, 'remainThreadCnt', slots - flying)
end

-- Frees a lease's place in the run's and the host's limits. False if that was done before.
local function free_slot(run, token, host)
  if call('HDEL', key.flying(run), token) == 0 then return false end
  call('ZREM', key.gate_flying(host), token)
  return true
end

local function end_lease(run, stage, token, host)
  if stage == 'crawler' then free_slot(run, token, host) end
  call('ZREM', key.leases(run, stage), token)
  call('SREM', key.alone(run, stage), token)
  call('HDEL', key.parts(run, stage), token)
  call('HDEL', key.doing(run, stage, holder(token)), token)
end

local function hand_back(run, stage, token)
  local host, priority, work = held(run, stage, token)
  if work then
    push(run, stage, host, priority, work, true)
    end_lease(run, stage, token, host)
  end
end

local function fail(run, stage, reason, work)
  note(run, stage, 'failed', reason, work)
  count(run, stage, 'totalCnt', 1)
  count(run, stage, 'failCnt', 1)
  count(run, stage, 'ref', -1)
  end_source_work(run, source_of(work), true)
end

-- Fails work that no node will report on. Unless it is a detail page, it may have held links.
local function abandon(run, stage, reason, work)
  local DETAIL = 2 -- as in model/link.py; the tally is LIST_FAILURES of model/tallies.py
  local readable, link = pcall(cmsgpack.unpack, work)
  if stage == 'crawler' and not (readable and type(link) == 'table' and link.k == DETAIL) then
    call('HINCRBY', key.tallies(run), 'list_failures', 1)
  end
  fail(run, stage, reason, work)
end

-- Call before returning from a script that freed slots or finished work.
local function wrap_up()
  for _, plan in pairs(plans) do
    if plan then
      show_free_slots(plan)
      settle(plan)
    end
  end
end
