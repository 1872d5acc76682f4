#!lua
-- A node offers requests to the agents.
-- In: within (ms in which each must be sent), ttl (ms that its agent may be silent), keep (ms that
--     it outlives its node), offers: {ticket, host, delay (ms), errand} each.
local MAX_RINGS = 64
local send_by = whole(now + input.within)

call('ZREMRANGEBYSCORE', key.offers(), '-inf', now)
for _, offer in ipairs(input.offers) do
  local ticket, host, delay, errand = unpack(offer)
  if call('EXISTS', key.errand(ticket)) == 0 then
    call('HSET', key.errand(ticket),
      'errand', errand, 'host', host, 'delay', delay, 'ttl', input.ttl, 'until', send_by)
    call('PEXPIRE', key.errand(ticket), input.keep)
    call('ZADD', key.offers(), send_by, ticket)
    call('RPUSH', key.bell(), 1)
  end
end
call('LTRIM', key.bell(), 1 - MAX_RINGS, -1)
call('PEXPIRE', key.bell(), input.within)
call('PEXPIRE', key.offers(), input.within)
