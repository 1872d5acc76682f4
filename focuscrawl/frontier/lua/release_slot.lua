#!lua flags=allow-oom
-- uses: queue
-- Downloads have ended: frees their slots, and tells each host's gate how it went. The leases go
-- on until their acks.
-- In: {run, token, host, health (1 good, -1 bad, 0 neither), hold (ms)} each.
local FAILS_BEFORE_BACK_OFF, FIRST_BACK_OFF, LONGEST_BACK_OFF = 5, 1000, 60000

for _, slot in ipairs(input) do
  local run, token, host, health, hold = unpack(slot)
  if plan_of(run) and free_slot(run, token, host) then
    local gate = key.gate(host)
    if health > 0 then
      call('HDEL', gate, 'fails', 'failingSince', 'backOff')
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
