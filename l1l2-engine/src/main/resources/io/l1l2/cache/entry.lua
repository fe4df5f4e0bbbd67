-- Entries and generations. Included by the scripts beside it, after the bus's log.lua.
--
-- A request's keys are its entry, then the generations of its cache and of its tags.
--
-- An entry is a hash. Each field starts with its expiry, as 13 digits of server milliseconds.
--   v<schema>  a value:  expiry, version token, generation tokens, ":", body
--   l<schema>  a lease:  expiry, token, generation tokens, ":", "w" once somebody waits for it
--   f<schema>  a fence:  a lease that callers share and nobody waits for
-- Guards start with "_" and survive an invalidation.
--   _floor     expiry, the lowest source version that may be stored
--   _lag       expiry, the time of the last invalidation
--   _w<token>  expiry, token: a write-through is under way
--
-- A generation is a string: expiry, the shard's generation, token, the time it was minted.

local GENERATION_SLACK = 1000
local VALUE_META = 13

local function digits(millis)
  return string.format('%013d', millis)
end

local nowDigits = digits(now)

local function isUnexpired(field)
  return (tonumber(string.sub(field, 1, 13)) or 0) > now
end

local function tokenOf(field)
  return string.sub(field, 14, 29)
end

-- Whether a value or lease was made under exactly these generations.
local function isUnder(field, generations)
  return generations and string.sub(field, 30, 29 + #generations) == generations
end

-- Makes an entry live at least until the given expiry.
local function keep(key, expiry)
  if redis.call('PEXPIREAT', key, expiry, 'NX') == 0 then
    redis.call('PEXPIREAT', key, expiry, 'GT')
  end
end

-- What this run has read or written of each generation: {record, under, token}, or false if missing.
local knownGenerations = {}

local function remember(key, record)
  knownGenerations[key] = record and #record == 58 and {record, tokenOf(record), string.sub(record, 30, 45)}
end

-- Returns a generation's record and token, unless it is missing or its shard was retired since.
local function generation(shard, key)
  if knownGenerations[key] == nil then
    remember(key, inspect('GET', key))
  end
  local known = knownGenerations[key]
  if known and known[2] == shard.generation then
    return known[1], known[3]
  end
end

-- The request's generation tokens followed by ":", or false if one is missing.
local function currentGenerations(shard, k, keyCount)
  local tokens = ':'
  for i = k + keyCount, k + 2, -1 do
    local _, token = generation(shard, KEYS[i])
    if not token then
      return false
    end
    tokens = token .. tokens
  end
  return tokens
end

-- Mints the request's missing generations, and makes all of them live until the given time.
-- Returns when the youngest was minted.
local function holdGenerations(shard, k, keyCount, untilMillis)
  local youngest = 0
  for i = k + 2, k + keyCount do
    local record = generation(shard, KEYS[i])
    if not record or (tonumber(string.sub(record, 1, 13)) or 0) < untilMillis then
      local expiry = digits(untilMillis + GENERATION_SLACK)
      record = expiry .. (record and string.sub(record, 14) or shard.generation .. mint(shard) .. nowDigits)
      redis.call('SET', KEYS[i], record, 'PXAT', expiry)
      remember(KEYS[i], record)
    end
    youngest = math.max(youngest, tonumber(string.sub(record, 46)) or now)
  end
  return youngest
end

-- Sorts an entry's fields. Returns its live guards, and the names of all other fields.
local function survey(key)
  local guards, others = {count = 0}, {}
  for _, name in ipairs(inspect('HKEYS', key)) do
    local guard = string.sub(name, 1, 1) == '_' and redis.call('HGET', key, name)
    if guard and isUnexpired(guard) then
      guards.count = guards.count + 1
      guards[string.sub(name, 1, 2)] = string.sub(guard, 14)
    else
      others[#others + 1] = name
    end
  end
  return guards, others
end

local function setField(key, name, millis, text)
  local expiry = digits(now + millis)
  redis.call('HSET', key, name, expiry .. text)
  keep(key, expiry)
end

-- Deletes every value and lease of an entry, under every schema, and logs the change.
local function drop(shard, key, subject, guards, others)
  if guards.count > 0 then
    for _, name in ipairs(others) do
      redis.call('HDEL', key, name)
    end
  elseif #others > 0 then
    redis.call('DEL', key)
  end
  changed(shard, subject)
end

-- Writes a lease or fence. Replies "L", the time, the token, when the entry may last have been
-- invalidated, and the lowest source version that may be stored, if there is one.
local function grant(shard, k, keyCount, name, millis, guards, sharedToken)
  local key, expiry, token = KEYS[k + 1], digits(now + millis), sharedToken or mint(shard)
  local invalidatedAt = math.max(holdGenerations(shard, k, keyCount, now + millis), tonumber(guards._l) or 0)
  redis.call('HSET', key, name, expiry .. token .. currentGenerations(shard, k, keyCount))
  keep(key, expiry)
  return 'L' .. nowDigits .. token .. digits(math.min(invalidatedAt, now)) .. (guards._f or '')
end

-- Wakes the nodes that wait for a lease which has just been removed.
local function wake(shard, lease, subject)
  if string.sub(lease, -1) == 'w' then
    notify(shard, subject)
  end
end
