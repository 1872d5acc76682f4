#!lua flags=allow-oom
-- A heartbeat: moves the deadlines of the leases that a node still holds.
-- In: stage, node, about (JSON), ttl, leases: {run, token, host} each.
-- Out: the tokens that are no longer good.
local deadline, lost = whole(now + input.ttl), {}
call('HSET', key.nodes(), input.node, whole(now) .. ' ' .. input.about)
for _, lease in ipairs(input.leases) do
  local run, token, host = unpack(lease)
  if plan_of(run) and call('ZSCORE', key.leases(run, input.stage), token) then
    call('ZADD', key.leases(run, input.stage), deadline, token)
    if call('ZADD', key.gate_flying(host), 'XX', 'CH', deadline, token) == 1 then
      call('PEXPIRE', key.gate_flying(host), GATE_MEMORY)
    end
  else
    lost[#lost + 1] = token
  end
end
return lost
