#!lua flags=allow-oom
-- Takes a run out of service, so that its task can have another.
-- In: task, flag.
if call('HGET', key.active(), input.task) == input.flag then
  call('HDEL', key.active(), input.task)
end
