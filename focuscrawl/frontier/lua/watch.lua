#!lua flags=allow-oom
-- Says what the managers have to do. The cluster needs one look in `every` ms, not one a node.
-- In: every, lowWater (a run that is being fed wants more under this many links).
-- Out: {tasks whose inbox holds something, {run, phase, switch, crawler ref, all refs, sources
--     that are due, sources that are open} of runs that may need one}.
if not call('SET', key.claim('watch'), 1, 'NX', 'PX', input.every) then return {{}, {}} end
local AT_ONCE, AUDITED, INBOXES_AT_ONCE = 100, 2, 500
local FEW, SNOOZE = 20, 2000
local pushed, runs = {}, {}

local inboxes, tasks = call('HVALS', key.inboxes()), nil
for from = 1, #inboxes, INBOXES_AT_ONCE do
  local to = math.min(#inboxes, from + INBOXES_AT_ONCE - 1)
  if call('EXISTS', unpack(inboxes, from, to)) > 0 then
    tasks = tasks or call('HKEYS', key.inboxes())
    for i = from, to do
      if inbox_size(inboxes[i]) > 0 then pushed[#pushed + 1] = tasks[i] end
    end
  end
end

-- A few others too, as format 1 had no index.
local audited = call('HRANDFIELD', key.active(), AUDITED, 'WITHVALUES')
for i = 1, #audited, 2 do call('SADD', key.unwatched(), audited[i] .. ':' .. audited[i + 1]) end

for _, run in ipairs(call('ZRANGE', key.snoozed(), '-inf', now, 'BYSCORE')) do
  call('SADD', key.unwatched(), run)
  call('ZREM', key.snoozed(), run)
end

-- Many runs wait their turn in the managers' queues. Unless they change, they come up less often.
local chosen = call('SRANDMEMBER', key.unwatched(), AT_ONCE)
local backlog = #chosen + call('ZCARD', key.snoozed())
for _, run in ipairs(chosen) do
  local plan, task, flag = plan_of(run), run:match('^(.*):(.*)$')
  local waits_for_nodes = true
  if plan and plan.managed and call('HGET', key.active(), task) == flag then
    plan.changed = true -- looking is no change
    settle(plan) -- someone may have emptied the inbox that kept it open
    local phase, own = call('HGET', key.plan(run), 'phase'), ref(run, 'crawler')
    local all, due = own + ref(run, 'parser') + ref(run, 'filter'), call('SCARD', key.sources_due(run))
    runs[#runs + 1] = {run, phase, plan.switch, own, all, due, call('SCARD', key.sources_open(run))}
    local fed = phase == 'sealed' or phase == 'draining' or own >= input.lowWater
    waits_for_nodes = fed and all > 0 and due == 0 and plan.switch ~= STOP
    if plan.switch == STOP then call('SADD', key.leasing(), run) end -- no node audits it
  end
  if waits_for_nodes or backlog > FEW then call('SREM', key.unwatched(), run) end
  if backlog > FEW and not waits_for_nodes then call('ZADD', key.snoozed(), now + SNOOZE, run) end
end
return {pushed, runs}
