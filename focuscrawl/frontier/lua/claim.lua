#!lua flags=allow-oom
-- Takes, keeps or gives up a claim. It works in a full Redis, or nothing would ever be cleared.
-- In: name, token, ms (0 gives it up), renew (one that was just given up isn't taken again).
-- Out: 1 if the claim was free or the caller's, else 0.
local claim = key.claim(input.name)
if (call('GET', claim) or not input.renew and input.token) ~= input.token then return 0 end
if input.ms > 0 then call('SET', claim, input.token, 'PX', input.ms) else call('DEL', claim) end
return 1
