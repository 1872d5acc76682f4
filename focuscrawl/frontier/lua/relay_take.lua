#!lua
-- Hands offered requests to an agent, oldest first. Their send times keep each host's delay, so
-- those that waited together don't leave together.
-- In: agent, want.
-- Out: {now, {ticket, when to send it, errand} each}.
local work = {}

local function hand_out(ticket, send_by)
  local errand, host, delay, ttl =
    unpack(call('HMGET', key.errand(ticket), 'errand', 'host', 'delay', 'ttl'))
  if not errand then return end
  local spaced = tonumber(delay) > 0
  local at = math.max(now, spaced and tonumber(call('GET', key.agent_gate(host))) or 0)
  if at > send_by or (tonumber(call('HGET', key.gate(host), 'heldUntil')) or 0) > now then
    return call('DEL', key.errand(ticket))
  end
  if spaced then
    call('SET', key.agent_gate(host), at + delay, 'PX', math.ceil(at + delay - now))
  end
  call('HSET', key.errand(ticket), 'agent', input.agent, 'until', whole(now + ttl))
  call('HDEL', key.errand(ticket), 'errand')
  work[#work + 1] = {ticket, math.floor(at), errand}
end

call('ZREMRANGEBYSCORE', key.offers(), '-inf', now)
while #work < input.want do
  local first = call('ZPOPMIN', key.offers())
  if #first == 0 then break end
  hand_out(first[1], tonumber(first[2]))
end
if call('EXISTS', key.offers()) == 0 then call('DEL', key.bell()) end
return {math.floor(now), work}
