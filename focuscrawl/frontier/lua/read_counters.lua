#!lua flags=no-writes
-- Reads runs' counters, all at one moment.
-- In: runs.
-- Out: {now, then for each run {1 if it is capped, warnings, the three infos, tallies}, or {} if it
--     lacks an info}.
local found = {math.floor(now)}
for i, run in ipairs(input) do
  local one = {call('HEXISTS', key.plan(run), 'capped'), call('SMEMBERS', key.warnings(run))}
  for _, stage in ipairs(STAGES) do one[#one + 1] = call('HGETALL', key.info(run, stage)) end
  one[#one + 1] = call('HGETALL', key.tallies(run))
  found[i + 1] = #one[3] > 0 and #one[4] > 0 and #one[5] > 0 and one or {}
end
return found
