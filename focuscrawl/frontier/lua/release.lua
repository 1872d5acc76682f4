#!lua flags=allow-oom
-- uses: queue
-- Hands leases back, to the front of their queues. It counts nothing.
-- In: stage, leases: {run, token} each, oldest first; crawlDelays: host -> ms, from robots.txt.
for host, delay in pairs(input.crawlDelays) do
  local gate = key.gate(host)
  if delay ~= (tonumber(call('HGET', gate, 'crawlDelay')) or 0) then
    local at = math.max(tonumber(call('HGET', gate, 'next')) or 0, now + delay)
    call('HSET', gate, 'crawlDelay', delay, 'next', at)
    call('PEXPIRE', gate, whole(math.max(call('PTTL', gate), at - now + GATE_MEMORY)))
  end
end
for i = #input.leases, 1, -1 do
  local run, token = unpack(input.leases[i])
  if plan_of(run) then hand_back(run, input.stage, token) end
end
wrap_up()
