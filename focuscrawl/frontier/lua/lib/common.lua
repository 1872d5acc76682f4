-- What every script starts with. Its one argument is MessagePack, and Redis is the only clock.
local input = cmsgpack.unpack(ARGV[1])
local call = redis.call
local time = call('TIME')
local now = time[1] * 1000 + time[2] / 1000

local STAGES = {'crawler', 'parser', 'filter'}
local STOP, PAUSE = '0', '2'
local MAX_LEFT_OUT = 100000 -- notes on links that were left out; failures are always noted
local GATE_MEMORY = 600000 -- ms that an unused gate is kept

-- Lua would write a large number with an exponent.
local function whole(number) return string.format('%.0f', number) end

local function holder(token) return token:match('^(.*):') end

-- A run's plan, or nil if the run lacks an info: a late write must not revive a cleared run.
local plans = {}
local function plan_of(run)
  if plans[run] == nil then
    plans[run] = false
    local info = call('HMGET', key.info(run, 'crawler'), 'switch', 'status')
    local saved = call('HMGET', key.plan(run), 'rules', 'cleared')
    if info[1] and saved[1] and not saved[2]
      and call('EXISTS', key.info(run, 'parser'), key.info(run, 'filter')) == 2 then
      local plan = cjson.decode(saved[1])
      plan.run, plan.switch, plan.status = run, info[1], info[2]
      plans[run] = plan
    end
  end
  return plans[run] or nil
end

-- Any filter serves any spider.
local function due_key(stage, spider) return key.due(stage, stage == 'filter' and '' or spider) end

-- Has nodes look at the run's stage, at the latest at that time.
local function wake(run, stage, at)
  local plan = plan_of(run)
  if plan then call('ZADD', due_key(stage, plan.spider), 'LT', whole(at or now), run) end
end

-- Tells nodes that they serve the run, for that spider, or with none that they no longer do.
local function set_served(run, spider)
  if (spider and call('HSETNX', key.served(), run, spider) or call('HDEL', key.served(), run)) == 1 then
    call('XADD', key.served_log(), 'MAXLEN', '~', 200, '*', 'run', run)
  end
end

local function note_change(plan)
  if plan.managed and not plan.changed then
    plan.changed = true
    call('SADD', key.unwatched(), plan.run)
    call('SADD', key.uncopied(), plan.run)
  end
end

-- The host's limits: those of its entry in the task's `sites`, else the run's.
local function limits_of(plan, host)
  if not plan.widest then return plan end -- set only if a site has limits
  local name = host:gsub('^www%.', '')
  local own = call('HMGET', key.plan(plan.run), 'site:' .. name, 'site:' .. name:gsub(':%d+$', ''))
  own = own[1] or own[2]
  return own and cjson.decode(own) or plan
end

local function count(run, stage, field, by)
  if by ~= 0 then call('HINCRBY', key.info(run, stage), field, by) end
end

local function note(run, stage, outcome, reason, work)
  if outcome == 'failed' or call('HINCRBY', key.plan(run), 'leftOut', 1) <= MAX_LEFT_OUT then
    call('XADD', key.notes(run), '*',
      'stage', stage, 'outcome', outcome, 'reason', reason, 'work', work)
  end
end

local function inbox_size(inbox)
  local size = ({list = 'LLEN', set = 'SCARD', zset = 'ZCARD'})[call('TYPE', inbox).ok]
  return size and call(size, inbox) or 0
end

local function ref(run, stage) return tonumber(call('HGET', key.info(run, stage), 'ref')) end

local function all_refs(run)
  return (ref(run, 'crawler') or 1) + (ref(run, 'parser') or 1) + (ref(run, 'filter') or 1)
end

-- The crawler was finished, but a later stage wasn't, and now there are new links.
local function revive(plan)
  if plan.status ~= '2' then return end
  plan.status = '1'
  call('HSET', key.info(plan.run, 'crawler'), 'status', 1)
  call('HSET', key.info(plan.run, 'parser'), 'crawlerStatus', 0)
  call('HSET', key.info(plan.run, 'filter'), 'parserStatus', 0)
end

-- Marks each stage that has just finished. A missing counter is nil, which never equals 0.
local function settle(plan)
  local run = plan.run
  note_change(plan)
  if ref(run, 'crawler') ~= 0 or call('HGET', key.plan(run), 'phase') ~= 'sealed' then return end
  -- A source that has no work left may yet be given its next way.
  if call('EXISTS', key.sources_open(run)) == 1 and all_refs(run) == 0 then return end
  if plan.status ~= '2' then
    if inbox_size(plan.inbox) > 0 then return end
    plan.status = '2'
    call('HSET', key.info(run, 'crawler'), 'status', 2)
    call('HSET', key.info(run, 'parser'), 'crawlerStatus', 2)
  end
  if ref(run, 'parser') ~= 0 then return end
  call('HSET', key.info(run, 'filter'), 'parserStatus', 2)
  if ref(run, 'filter') == 0 then call('HSET', key.plan(run), 'phase', 'done') end
end
