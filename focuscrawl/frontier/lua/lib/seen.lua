-- The seen set, exact or Bloom. Fingerprints stay strings, as a Lua number has only 53 bits.
-- `seen.find` gives nil for a seen fingerprint, else what `seen.mark` needs.

-- Exact: small integer sets, which Redis packs at 8 bytes an entry up to 512 entries. Linear
-- hashing splits one set at a time, so no size is needed in advance and no step is long.
local function exact_set(name)
  local LOAD = 192 -- a set that is about to split holds twice this
  local size = tonumber(call('HGET', name, 'size')) or 0
  local sets = math.floor(size / LOAD) + 1
  local round = 1 -- the power of two at or below `sets`
  while round * 2 <= sets do round = round * 2 end
  local function number(print) return tonumber(print:sub(-14)) end

  local function split()
    local from, moved = key.seen_part(name, sets - round), {}
    for _, print in ipairs(call('SMEMBERS', from)) do
      if number(print) % (round * 2) == sets then moved[#moved + 1] = print end
    end
    for at = 1, #moved, 1000 do
      local last = math.min(at + 999, #moved)
      call('SADD', key.seen_part(name, sets), unpack(moved, at, last))
      call('SREM', from, unpack(moved, at, last))
    end
    sets = sets + 1
    if sets == round * 2 then round = sets end
  end

  local seen = {}
  function seen.find(print)
    local index = number(print) % (round * 2)
    local part = key.seen_part(name, index < sets and index or index - round)
    if call('SISMEMBER', part, print) == 0 then return part end
  end
  function seen.mark(print, part)
    call('SADD', part, print)
    if call('HINCRBY', name, 'size', 1) % LOAD == 0 then split() end
  end
  return seen
end

-- Bloom: a full layer is followed by one of twice the capacity and a tighter error rate, so the
-- total stays under the rate asked for. Layers are cut into blocks of at most 16 KB, so that
-- Redis never allocates much at once.
local function bloom_set(name, capacity, rate)
  local BLOCK_BITS = 16370 * 8 -- with Redis's header, just under an allocator size class
  local saved = call('HMGET', name, 'size', 'capacity', 'rate')
  local size = tonumber(saved[1]) or 0
  if saved[2] then
    capacity, rate = tonumber(saved[2]), tonumber(saved[3])
  else
    call('HSET', name, 'capacity', whole(capacity), 'rate', rate)
  end
  local layers, room = {}, 0
  local function grow()
    local n = #layers
    local holds, misses = capacity * 2 ^ n, rate * (n == 0 and 7 / 8 or 1 / 2 ^ (n + 4))
    local per_entry = -math.log(misses) / math.log(2) ^ 2
    local blocks = math.ceil(holds * per_entry / BLOCK_BITS)
    layers[n + 1] = {
      blocks = blocks,
      bits = math.max(math.ceil(holds * per_entry / blocks), 1024),
      hashes = math.max(1, math.floor(per_entry * math.log(2) + 0.5)),
    }
    room = room + holds
  end
  repeat grow() until room > size

  -- A fingerprint has one block in each layer, and its bits there come from three numbers.
  local function block_of(n, number)
    local layer = layers[n]
    local index = number % layer.blocks
    layer[index] = layer[index] or key.seen_part(name, n .. '.' .. index)
    return layer[index], layer.bits, layer.hashes
  end

  local seen = {}
  function seen.find(print)
    local digest, numbers = redis.sha1hex(print), {}
    for i = 1, 4 do numbers[i] = tonumber(digest:sub(8 * i - 7, 8 * i), 16) end
    for n = #layers, 1, -1 do
      local block, bits, hashes = block_of(n, numbers[1])
      local at, step, turn, found = numbers[2], numbers[3], numbers[4], 0
      while found < hashes and call('GETBIT', block, at % bits) == 1 do
        found = found + 1
        at, step = at + step, step + turn + found
      end
      if found == hashes then return nil end
    end
    return numbers
  end

  local args = {} -- of BITFIELD; only the offsets change from one fingerprint to the next
  function seen.mark(_, numbers)
    local block, bits, hashes = block_of(#layers, numbers[1])
    for n = #args, 4 * hashes - 4, 4 do
      args[n + 1], args[n + 2], args[n + 3], args[n + 4] = 'SET', 'u1', 0, '1'
    end
    local at, step, turn = numbers[2], numbers[3], numbers[4]
    for i = 1, hashes do
      args[4 * i - 1] = at % bits
      at, step = at + step, step + turn + i
    end
    -- Made at its full size, as a string that grows keeps spare room.
    if call('EXISTS', block) == 0 then call('SETBIT', block, bits - 1, 0) end
    call('BITFIELD', block, unpack(args, 1, 4 * hashes))
    if call('HINCRBY', name, 'size', 1) >= room then grow() end
  end
  return seen
end

local function seen_set(plan)
  plan.seen_set = plan.seen_set
    or plan.capacity and bloom_set(plan.seen, plan.capacity, plan.errorRate)
    or exact_set(plan.seen)
  return plan.seen_set
end

-- Queues the new ones among `children`: {fingerprint, host, priority, work, mode} each.
-- mode: even if seen; outside max_pages; ahead of its level
local DONT_FILTER, FREE, FRONT = 1, 2, 4
local function enqueue(plan, children)
  local run, seen, made = plan.run, seen_set(plan), 0
  for _, child in ipairs(children) do
    local print, host, priority, work, mode = unpack(child)
    local place = seen.find(print)
    if place or bit.band(mode, DONT_FILTER) > 0 then
      if plan.maxPages and bit.band(mode, FREE) == 0
        and call('HINCRBY', key.plan(run), 'pages', 1) > plan.maxPages then
        call('HSET', key.plan(run), 'capped', 'max_pages')
        note(run, 'crawler', 'over_limit', 'max_pages is ' .. whole(plan.maxPages), work)
      else
        push(run, 'crawler', host, priority, work, plan.dfs or bit.band(mode, FRONT) > 0)
        made = made + 1
      end
      if place then seen.mark(print, place) end
    end
  end
  count(run, 'crawler', 'ref', made)
  return made
end
