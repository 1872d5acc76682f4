#!lua
-- An agent's heartbeat and answers. Only a request's own agent can answer it, and only once.
-- In: agent, about (JSON; absent when it leaves), alive (ms that it counts as present),
--     holding: tickets, answers: {ticket, answer} each.
-- Out: the tickets that aren't its own.
local refused = {}

local function is_open(ticket)
  local errand = key.errand(ticket)
  if call('HGET', errand, 'agent') == input.agent and call('HEXISTS', errand, 'answer') == 0 then
    return true
  end
  refused[#refused + 1] = ticket
  return false
end

for _, ticket in ipairs(input.holding) do
  if is_open(ticket) then
    call('HSET', key.errand(ticket), 'until', whole(now + call('HGET', key.errand(ticket), 'ttl')))
  end
end
for _, answer in ipairs(input.answers) do
  if is_open(answer[1]) then call('HSET', key.errand(answer[1]), 'answer', answer[2]) end
end
if input.about then
  call('HSET', key.nodes(), input.agent, whole(now) .. ' ' .. input.about)
  call('SET', key.agents_present(), 1, 'PX', input.alive)
else
  call('HDEL', key.nodes(), input.agent)
end
return refused
