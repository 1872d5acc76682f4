#!lua flags=allow-oom
-- Takes in what a node has seen of a task's proxies, and tells it what has changed.
-- In: task, run, since (the `now` of its last call, or 0), names (of all its proxies, or of none),
--     news: {proxy, successes, failures, state or '', failures in a row, rest (ms), why} each.
-- Out: {now, changes}; a change is {proxy, state, failures in a row, ms of rest left, why}.
local MEMORY = 7 * 86400000
local health, changes = key.proxies(input.task), key.proxy_changes(input.task)
if not plan_of(input.run) then return {0, {}} end

-- Each run starts afresh, so that a proxy that was mended needn't sit out its rest.
local fresh = call('HGET', health, '') ~= input.run
if fresh then
  call('DEL', health, changes)
  call('HSET', health, '', input.run)
end
local UNUSED = '{"state":"unchecked","successes":0,"failures":0,"streak":0,"due":0,"why":""}'
for _, name in ipairs(input.names) do call('HSETNX', health, name, UNUSED) end

for _, news in ipairs(input.news) do
  local name, successes, failures, state, streak, rest, why = unpack(news)
  local proxy = cjson.decode(call('HGET', health, name) or UNUSED)
  proxy.successes, proxy.failures = proxy.successes + successes, proxy.failures + failures
  -- What was under way when it was retired says nothing new.
  local resting = proxy.state == 'dead' and proxy.due > now
  if state ~= '' then
    if not resting then
      proxy.state, proxy.streak, proxy.due, proxy.why = state, streak, math.floor(now + rest), why
    end
    call('ZADD', changes, whole(now), name)
  end
  call('HSET', health, name, cjson.encode(proxy))
end
call('PEXPIRE', health, MEMORY)
call('PEXPIRE', changes, MEMORY)

local changed = {}
for _, name in ipairs(call('ZRANGE', changes, input.since, '+inf', 'BYSCORE')) do
  local proxy = cjson.decode(call('HGET', health, name) or UNUSED)
  changed[#changed + 1] = {name, proxy.state, proxy.streak, math.max(0, proxy.due - now), proxy.why}
end
return {math.floor(now), changed}
