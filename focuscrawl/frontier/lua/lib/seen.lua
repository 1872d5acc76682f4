-- The seen set, exact or Bloom. Fingerprints stay strings, as a Lua number has only 53 bits.
-- `seen.find` gives nil for a seen fingerprint, else what `seen.mark` needs.

-- Spreads fingerprints over small keys, which Redis packs tightly. Linear hashing splits one key at
-- a time, so no size is needed in advance and no step is long. A key that is about to split holds
-- twice `load`. `split(from, to, moves)` moves the entries for which `moves(print)` is true.
-- Returns a function that names a fingerprint's key, and one to call after each new entry.
local function spread(name, load, split)
  local size = tonumber(call('HGET', name, 'size')) or 0
  local parts = math.floor(size / load) + 1
  local round = 1 -- the power of two at or below `parts`
  while round * 2 <= parts do round = round * 2 end
  local function index_of(print) return tonumber(print:sub(-14)) % (round * 2) end

  local function part_of(print)
    local index = index_of(print)
    return key.seen_part(name, index < parts and index or index - round)
  end
  local function grow()
    if call('HINCRBY', name, 'size', 1) % load ~= 0 then return end
    split(key.seen_part(name, parts - round), key.seen_part(name, parts),
      function(print) return index_of(print) == parts end)
    parts = parts + 1
    if parts == round * 2 then round = parts end
  end
  return part_of, grow
end

-- Exact: integer sets, which take 8 bytes an entry up to 512 entries.
local function exact_set(name)
  local part_of, grow = spread(name, 192, function(from, to, moves)
    local moved = {}
    for _, print in ipairs(call('SMEMBERS', from)) do
      if moves(print) then moved[#moved + 1] = print end
    end
    for at = 1, #moved, 1000 do
      local last = math.min(at + 999, #moved)
      call('SADD', to, unpack(moved, at, last))
      call('SREM', from, unpack(moved, at, last))
    end
  end)

  local seen = {}
  function seen.find(print)
    local part = part_of(print)
    if call('SISMEMBER', part, print) == 0 then return part end
  end
  function seen.mark(print, part)
    call('SADD', part, print)
    grow()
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

-- Which source queued each link. Most hosts have one source, which is noted once; only the links
-- of later comers take room, in hashes that Redis packs up to 128 entries.
local function owner_map(run)
  local part_of, grow = spread(key.owners(run), 48, function(from, to, moves)
    local entries = call('HGETALL', from)
    for i = 1, #entries, 2 do
      if moves(entries[i]) then
        call('HSET', to, entries[i], entries[i + 1])
        call('HDEL', from, entries[i])
      end
    end
  end)
  local firsts, owners = {}, {}
  local function first_at(host, source)
    if not firsts[host] then
      firsts[host] = tonumber(call('HGET', key.first_comers(run), host))
      if not firsts[host] then call('HSET', key.first_comers(run), host, source) end
      firsts[host] = firsts[host] or source
    end
    return firsts[host]
  end

  function owners.mark(print, host, source)
    if first_at(host, source) ~= source and call('HSET', part_of(print), print, source) == 1 then
      grow()
    end
  end
  function owners.find(print, host, source)
    return tonumber(call('HGET', part_of(print), print)) or first_at(host, source)
  end
  return owners
end

local function owners_of(plan)
  plan.owners = plan.owners or owner_map(plan.run)
  return plan.owners
end

-- A child's mode: even if seen; outside max_pages; ahead of its level; a way to records; a page
-- that was listed as a record's.
local DONT_FILTER, FREE, FRONT, LEADS, LISTED = 1, 2, 4, 8, 16

-- The source led to a seen page. If another source queued that, both have a share in it.
local function share(plan, print, host, mode, source)
  local owner = owners_of(plan).find(print, host, source)
  if owner == source then return end
  add_to_part(plan.run, source, bit.band(mode, LISTED) > 0 and 'shared' or 'passed', {print})
  add_to_part(plan.run, source, bit.band(mode, LEADS) > 0 and 'lenders' or 'owners', {owner})
  if bit.band(mode, LEADS) > 0 then add_to_part(plan.run, source, 'lent_at', {host}, 20) end
end

-- Counts a page. Returns the `max_pages` that it is past, its host's or the run's, if any.
local function passed_cap(plan, host)
  local own, saved = limits_of(plan, host), key.plan(plan.run)
  if own.site and own.maxPages and call('HINCRBY', saved, 'pages:' .. own.site, 1) > own.maxPages then
    return own.maxPages
  end
  if plan.maxPages and call('HINCRBY', saved, 'pages', 1) > plan.maxPages then
    call('HSET', saved, 'capped', 'max_pages')
    return plan.maxPages
  end
end

-- Queues the new ones among `children`: {fingerprint, host, priority, work, mode, source} each.
local function enqueue(plan, children)
  local run, seen, made, by_source = plan.run, seen_set(plan), 0, {}
  for _, child in ipairs(children) do
    local print, host, priority, work, mode, source = unpack(child)
    local place = seen.find(print)
    if place or bit.band(mode, DONT_FILTER) > 0 then
      local cap = bit.band(mode, FREE) == 0 and passed_cap(plan, host)
      if cap then
        if source > 0 then call('HSET', key.source(run, source), 'capped', 1) end
        note(run, 'crawler', 'over_limit', 'max_pages is ' .. whole(cap), work)
      else
        push(run, 'crawler', host, priority, work, plan.dfs or bit.band(mode, FRONT) > 0)
        made, by_source[source] = made + 1, (by_source[source] or 0) + 1
      end
      if place then seen.mark(print, place) end
      if place and source > 0 then owners_of(plan).mark(print, host, source) end
    elseif source > 0 then
      share(plan, print, host, mode, source)
    end
  end
  count(run, 'crawler', 'ref', made)
  for source, by in pairs(by_source) do
    if source > 0 then
      call('HINCRBY', key.source(run, source), 'ref', by)
      call('SREM', key.sources_due(run), source)
    end
  end
  return made
end
