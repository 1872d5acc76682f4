#!lua flags=allow-oom
-- uses: queue
-- Puts the work of expired leases back, as suspects; fails work that keeps killing its node.
-- In: most (leases to look at).
-- Out: how many leases had expired.
local LONE_CRASHES = 2
local EXPIRIES = 25 -- for work that kills its node before it can be processed alone
local found, flags = 0, call('HGETALL', key.active())

local function recover(run, stage, token)
  local host, priority, work = held(run, stage, token)
  if work then
    local digest = redis.sha1hex(work)
    local expiries = call('HINCRBY', key.expiries(run, stage), digest, 1)
    local crashes = call('SISMEMBER', key.alone(run, stage), token) == 1
      and call('HINCRBY', key.crashes(run, stage), digest, 1) or 0
    if crashes >= LONE_CRASHES or expiries >= EXPIRIES then
      fail(run, stage, 'the page crashed or hung its process each time', work)
      call('HDEL', key.crashes(run, stage), digest)
    else
      push(run, stage, host, priority, work, true)
    end
  end
  end_lease(run, stage, token, host or '')
end

for i = 1, #flags, 2 do
  local run = flags[i] .. ':' .. flags[i + 1]
  for _, stage in ipairs(plan_of(run) and STAGES or {}) do
    local tokens = call('ZRANGE', key.leases(run, stage), '-inf', now, 'BYSCORE',
      'LIMIT', 0, input.most - found)
    for n = #tokens, 1, -1 do recover(run, stage, tokens[n]) end
    found = found + #tokens
  end
end
if found > 0 then wrap_up() end
return found
