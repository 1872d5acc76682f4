#!lua flags=allow-oom
-- Says what the managers have to do. The cluster needs one look in `every` ms, not one a node.
-- In: every.
-- Out: {tasks whose inbox holds something, {run, phase, switch, crawler ref, all refs, sources
--     that are due, sources that are open} each}.
if not call('SET', key.claim('watch'), 1, 'NX', 'PX', input.every) then return {{}, {}} end
local pushed, runs = {}, {}
local inboxes, flags = call('HGETALL', key.inboxes()), call('HGETALL', key.active())
for i = 1, #inboxes, 2 do
  if inbox_size(inboxes[i + 1]) > 0 then pushed[#pushed + 1] = inboxes[i] end
end
for i = 1, #flags, 2 do
  local run = flags[i] .. ':' .. flags[i + 1]
  local plan = plan_of(run)
  if plan and plan.managed then
    settle(plan) -- someone may have emptied the inbox that kept it open
    local own = ref(run, 'crawler')
    runs[#runs + 1] = {run, call('HGET', key.plan(run), 'phase'), plan.switch, own,
      own + ref(run, 'parser') + ref(run, 'filter'),
      call('SCARD', key.sources_due(run)), call('SCARD', key.sources_open(run))}
  end
end
return {pushed, runs}
