#!lua flags=no-writes
-- In: runs.
-- Out: those that are active, and have their infos and their plan.
local found = {}
for _, run in ipairs(input) do
  local task, flag = run:match('^(.*):(.*)$')
  if plan_of(run) and call('HGET', key.active(), task) == flag then found[#found + 1] = run end
end
return found
