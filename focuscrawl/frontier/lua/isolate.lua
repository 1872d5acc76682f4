#!lua flags=allow-oom
-- uses: queue
-- Says that a node is about to process this suspect and nothing else, or has survived it.
-- In: run, stage, token, alone.
local run, stage, token = input.run, input.stage, input.token
if plan_of(run) and held(run, stage, token) then
  call(input.alone and 'SADD' or 'SREM', key.alone(run, stage), token)
end
