#!lua flags=allow-oom
-- Remembers a redirect. A hop to a seen page is dropped, so pages that are each linked and
-- redirect to one another would otherwise all wait for the other.
-- In: run, from, to (fingerprints), work (the hop).
-- Out: the hops of the loop that this one closes, or none.
local MAX_REMEMBERED, LONGEST_LOOP = 100000, 25
if not plan_of(input.run) then return {} end
local hops = key.hops(input.run)
if call('HLEN', hops) < MAX_REMEMBERED then
  call('HSET', hops, input.from, cmsgpack.pack(input.to, input.work))
end
local loop, at = {input.work}, input.to
for _ = 1, LONGEST_LOOP do
  local packed = call('HGET', hops, at)
  if not packed then break end
  at, loop[#loop + 1] = cmsgpack.unpack(packed)
  if at == input.from then return loop end
end
return {}
