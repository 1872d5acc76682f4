#!lua flags=allow-oom
-- uses: queue
-- Puts the work of expired leases back, as suspects; fails work that keeps killing its node.
-- In: most (leases to look at), grace (ms; 0 for none).
-- Out: how many leases had expired.
local LONE_CRASHES = 2
local EXPIRIES = 25 -- for work that kills its node before it can be processed alone

-- Managers call this all the time, so a gap means that Redis was away, or everyone was frozen.
-- Every lease then looks expired, and live nodes get a grace to renew theirs.
if input.grace > 0 then
  local saved = call('HMGET', key.recovery(), 'last', 'graceEnd')
  call('HSET', key.recovery(), 'last', whole(now))
  if saved[2] then
    if now < tonumber(saved[2]) then return 0 end
    call('HDEL', key.recovery(), 'graceEnd')
  elseif now - (tonumber(saved[1]) or now) > input.grace then
    call('HSET', key.recovery(), 'graceEnd', whole(now + input.grace))
    return 0
  end
end

local queues, leasing = {}, {}
for _, run in ipairs(call('SMEMBERS', key.leasing())) do
  local has_leases = false
  for _, stage in ipairs(STAGES) do
    local first = tonumber(call('ZRANGE', key.leases(run, stage), 0, 0, 'WITHSCORES')[2])
    if first and (first > now or plan_of(run)) then
      has_leases, leasing[#leasing + 1] = true, {run, stage}
      if first <= now then queues[#queues + 1] = {run, stage} end
    end
  end
  if not has_leases then call('SREM', key.leasing(), run) end
end

local explained = {} -- nodes that had a suspect alone: their other work is not to blame
for _, queue in ipairs(queues[1] and leasing or {}) do
  for _, token in ipairs(call('SMEMBERS', key.alone(unpack(queue)))) do
    explained[holder(token)] = true
  end
end

local function recover(run, stage, token)
  local host, priority, work = held(run, stage, token)
  if work then
    local digest = redis.sha1hex(work)
    local expiries = call('HINCRBY', key.expiries(run, stage), digest,
      explained[holder(token)] and 0 or 1)
    local crashes = call('SISMEMBER', key.alone(run, stage), token) == 1
      and call('HINCRBY', key.crashes(run, stage), digest, 1) or 0
    if crashes >= LONE_CRASHES or expiries >= EXPIRIES then
      abandon(run, stage, 'the page crashed or hung its process each time', work)
      -- A retry by hand starts afresh, though still as a suspect.
      call('HDEL', key.crashes(run, stage), digest)
      call('HSET', key.expiries(run, stage), digest, 0)
    else
      push(run, stage, host, priority, work, true)
    end
  end
  end_lease(run, stage, token, host or '')
end

local found = 0
for _, queue in ipairs(queues) do
  local run, stage = unpack(queue)
  local tokens = call('ZRANGE', key.leases(run, stage), '-inf', now, 'BYSCORE',
    'LIMIT', 0, input.most - found)
  for n = #tokens, 1, -1 do recover(run, stage, tokens[n]) end
  found = found + #tokens
end
if found > 0 then wrap_up() end
return found
