-- Keeps each source's `ref`: its work in all stages that is made and not finished. A source whose
-- `ref` is 0 is due for a manager. Source 0 is none, and isn't counted.

-- Redis can't unpack a link that has a body, so that one is searched for the field's name.
local function source_of(work)
  local readable, link = pcall(cmsgpack.unpack, work)
  if readable and type(link) == 'table' then return tonumber(link.Q) or 0 end
  local found, _, number = pcall(cmsgpack.unpack_one, work:match('.*\161Q(.*)') or '')
  return found and tonumber(number) or 0
end

-- Makes due the sources that wait for this one.
local function wake_waiters(run, number)
  local waiters = key.source_part(run, number, 'waiters')
  local waiting = call('SMEMBERS', waiters)
  for _, waiter in ipairs(waiting) do call('SADD', key.sources_due(run), waiter) end
  if #waiting > 0 then call('DEL', waiters) end
end

local function make_due(run, number)
  call('HINCRBY', key.source(run, number), 'turn', 1)
  call('SADD', key.sources_due(run), number)
  wake_waiters(run, number)
end

local function end_source_work(run, number, failed)
  if number == 0 or call('SISMEMBER', key.sources_open(run), number) == 0 then return end
  if failed then call('HINCRBY', key.source(run, number), 'failed', 1) end
  if call('HINCRBY', key.source(run, number), 'ref', -1) <= 0 then make_due(run, number) end
end

-- Adds to one of a source's sets, whose size its hash has as `#<part>`.
local function add_to_part(run, number, part, members, most)
  local hash, field = key.source(run, number), '#' .. part
  local size = tonumber(call('HGET', hash, field)) or 0
  for _, member in ipairs(members) do
    if most and size >= most then break end
    size = size + call('SADD', key.source_part(run, number, part), member)
  end
  call('HSET', hash, field, size)
end

-- Call before queuing their seeds. One that was settled is judged again.
-- `sources`: {number, about, progress, reserves} each; see frontier/sources.py.
local function open_sources(run, sources)
  for _, source in ipairs(sources or {}) do
    local number, about, progress, reserves = unpack(source)
    local hash = key.source(run, number)
    if call('HSETNX', hash, 'about', about) == 1 then
      call('HINCRBY', key.plan(run), 'sources', 1)
      if #progress > 0 then call('HSET', hash, 'progress', progress) end
      if #reserves > 0 then add_to_part(run, number, 'reserves', reserves) end
    end
    call('HDEL', hash, 'judged')
    call('SADD', key.sources_open(run), number)
    make_due(run, number) -- its seed may be dropped as seen
  end
end
