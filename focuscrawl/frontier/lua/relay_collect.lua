#!lua flags=allow-oom
-- A node asks what became of its offers. Each that has ended is deleted, so a late answer finds
-- nothing to answer.
-- In: tickets, withdrawn (tickets), keep (ms that an offer outlives its node).
-- Out: {1 if an agent is present, {ticket, 'answered' | 'lapsed' | 'unsent', the answer} each}.
local MAX_BYTES = 8 * 2 ^ 20 -- of answers in one reply; the rest wait for the next
local ended, bytes = {}, 0

local function withdraw(ticket)
  call('UNLINK', key.errand(ticket))
  call('ZREM', key.offers(), ticket)
end

for _, ticket in ipairs(input.withdrawn) do withdraw(ticket) end
for _, ticket in ipairs(input.tickets) do
  if bytes > MAX_BYTES then break end
  local errand = key.errand(ticket)
  local answer, agent, deadline = unpack(call('HMGET', errand, 'answer', 'agent', 'until'))
  if answer or (tonumber(deadline) or 0) < now then
    ended[#ended + 1] = {ticket, answer and 'answered' or agent and 'lapsed' or 'unsent', answer or ''}
    bytes = bytes + #(answer or '')
    withdraw(ticket)
  elseif call('PTTL', errand) < input.keep / 2 then
    call('PEXPIRE', errand, input.keep)
  end
end
return {call('EXISTS', key.agents_present()), ended}
