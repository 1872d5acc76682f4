#!lua flags=allow-oom
-- uses: queue seen
-- In: run, print (a fingerprint).
-- Out: 1 if the run has seen it, else 0.
local plan = plan_of(input.run)
return plan and not seen_set(plan).find(input.print) and 1 or 0
