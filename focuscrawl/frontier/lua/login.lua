#!lua flags=allow-oom
-- A run's login: the session that all nodes use, and who may make the next one.
-- In: run, verb, and by verb:
--   look    token: if given, it takes the turn to log in when one is needed, or keeps it
--   keep    token, session: the login worked
--   fail    token, why: the site refused it
--   yield   token, why ('' unless the form was sent): it didn't get through this time
--   change  number, session: the site gave cookies new values
--   serve   number: the session has opened a page
--   expire  number, revision, page: the site turned that page away
-- Out: {number, revision, session, 1 if it is valid, why logins fail, 1 if it is the token's turn,
--     1 if a login doesn't help the page}.
local TURN = 10000 -- ms; its holder keeps it while it is at work
local REFUSAL = 900000 -- ms for which a refused login isn't tried again
local YOUNG = 60000 -- ms within which a session is unlikely to have expired
local MAX_ERRORS, MAX_IDLE, MAX_TURNED_AWAY = 5, 3, 4
if not plan_of(input.run) then return {0, 0, '', 0, '', 0, 0} end

local login, verb = key.login(input.run), input.verb
local function text(field) return call('HGET', login, field) or '' end
local function number(field) return tonumber(text(field)) or 0 end
local function set(...) call('HSET', login, ...) end
local function refuse(why) set('why', why, 'refusedUntil', whole(now + REFUSAL), 'errors', 0) end

local mine, current = text('holder') == input.token, number('number') == input.number
local hopeless = false
if verb == 'look' and input.token then
  local free = mine or number('turnUntil') <= now
  mine = free and number('valid') == 0 and number('refusedUntil') <= now
  if mine then set('holder', input.token, 'turnUntil', whole(now + TURN)) end
elseif verb == 'keep' or verb == 'fail' or verb == 'yield' then
  -- A login that outlasted its turn is as good as any, unless another has been made meanwhile.
  if verb == 'keep' and number('valid') == 0 then
    set('session', input.session, 'valid', 1, 'born', whole(now), 'errors', 0, 'refusedUntil', 0)
    call('HINCRBY', login, 'number', 1)
    call('HINCRBY', login, 'idle', 1) -- sessions since one opened a page
  elseif mine and verb == 'fail' then
    refuse(input.why)
  elseif mine and input.why ~= '' and call('HINCRBY', login, 'errors', 1) >= MAX_ERRORS then
    refuse(input.why)
  end
  if mine then call('HDEL', login, 'holder', 'turnUntil') end
  mine = false
elseif verb == 'change' and current then
  set('session', input.session)
  call('HINCRBY', login, 'revision', 1)
elseif verb == 'serve' then
  set('idle', 0, 'served', 1)
elseif verb == 'expire' and (not current or number('revision') == input.revision) then
  local field = 'page:' .. redis.sha1hex(input.page)
  local last, times = text(field):match('(%d+) (%d+)')
  times = (tonumber(times) or 0) + (tonumber(last) == input.number and 0 or 1)
  set(field, input.number .. ' ' .. times)
  if current and number('valid') == 1 then
    local young, idle = now - number('born') < YOUNG, number('idle') >= MAX_IDLE
    hopeless = times >= MAX_TURNED_AWAY or (young and (times > 1 or idle))
    if idle and number('served') == 0 then
      set('valid', 0)
      refuse('the site still asks for a login after it; check the name and password')
    elseif not hopeless then
      set('valid', 0)
    end
  end
end
return {number('number'), number('revision'), text('session'), number('valid'),
  number('refusedUntil') > now and text('why') or '', mine and 1 or 0, hopeless and 1 or 0}
