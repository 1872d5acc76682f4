#!lua flags=allow-oom
-- uses: queue
-- Downloads have ended: frees their slots, and tells each host's gate how it went. The leases go
-- on until their acks.
-- In: {run, token, host, health (see work.Health), hold (ms)} each.
local FAILS_BEFORE_BACK_OFF, FIRST_BACK_OFF, LONGEST_BACK_OFF = 5, 1000, 60000
local LIMITED, FIRST_LIMIT_HOLD = -2, 2000
local QUICKEST_PACE, SLOWEST_PACE, EASING = 50, 30000, 0.99

-- A 429 that names no time. Returns how long the host is held: twice as long each time until it
-- answers. The first of a series also halves the rate at which it is asked from then on.
local function limit(gate, health)
  local saved = call('HMGET', gate, 'heldUntil', 'limitHold', 'delay', 'pace')
  if (tonumber(saved[1]) or 0) > now then return 0 end -- the request was already under way
  if not saved[2] and health == LIMITED then
    local delay = math.max(tonumber(saved[3]) or 0, tonumber(saved[4]) or 0, QUICKEST_PACE)
    call('HSET', gate, 'pace', math.min(2 * delay, SLOWEST_PACE))
  end
  local hold = math.min(saved[2] and saved[2] * 2 or FIRST_LIMIT_HOLD, LONGEST_BACK_OFF)
  call('HSET', gate, 'limitHold', hold)
  call('HSETNX', gate, 'limitedSince', whole(now))
  return hold
end

-- Each good answer quickens a learned pace a little, so it settles just under the host's limit.
local function recover(gate)
  call('HDEL', gate, 'fails', 'failingSince', 'backOff')
  local saved = call('HMGET', gate, 'pace', 'limitHold', 'heldUntil')
  if saved[2] and (tonumber(saved[3]) or 0) <= now then
    call('HDEL', gate, 'limitHold', 'limitedSince')
  end
  if saved[1] and saved[1] * EASING < QUICKEST_PACE then
    call('HDEL', gate, 'pace')
  elseif saved[1] then
    call('HSET', gate, 'pace', saved[1] * EASING)
  end
end

for _, slot in ipairs(input) do
  local run, token, host, health, hold = unpack(slot)
  if plan_of(run) and free_slot(run, token, host) then
    local gate = key.gate(host)
    if health > 0 then
      recover(gate)
    elseif health <= LIMITED then
      hold = limit(gate, health)
    elseif health < 0 and call('HINCRBY', gate, 'fails', 1) >= FAILS_BEFORE_BACK_OFF then
      local saved = call('HMGET', gate, 'heldUntil', 'backOff')
      -- Failures of requests that were already under way don't double it again.
      if (tonumber(saved[1]) or 0) <= now then
        local pause = math.min(saved[2] and saved[2] * 2 or FIRST_BACK_OFF, LONGEST_BACK_OFF)
        call('HSET', gate, 'backOff', pause)
        call('HSETNX', gate, 'failingSince', whole(now))
        hold = math.max(hold, pause)
      end
    end
    if hold > 0 and now + hold > (tonumber(call('HGET', gate, 'heldUntil')) or 0) then
      call('HSET', gate, 'heldUntil', whole(now + hold))
    end
    if (hold > 0 or health < 0) and call('PTTL', gate) < hold + GATE_MEMORY then
      call('PEXPIRE', gate, whole(hold + GATE_MEMORY))
    end
  end
end
for run, plan in pairs(plans) do
  if plan then
    show_free_slots(plan)
    call('HSET', key.info(run, 'crawler'), 'lastFetchTime', whole(now))
  end
end
