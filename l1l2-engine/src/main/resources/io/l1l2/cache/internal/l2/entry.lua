-- Entries, claims and generations. Included by the scripts beside it, after the bus's log.lua.
--
-- A request's keys are an entry and its claims. The common keys are the generations of its cache
-- and of its tags. Times are 13 digits of server milliseconds.
--
-- An entry is a string of values, one for each schema: "V<schema> <length> ", and then that many
-- bytes: a label and the body. A label is an expiry, a token, the generations' tokens and ":".
--
-- Claims are lines "<name> <expiry>...":
--   l<schema>  a lease: a label, and "w" once somebody waits for it
--   f<schema>  a fence: a lease that callers share and nobody waits for
--   x<schema>  a setback: expiry, the token of a lease that left its waiters with nothing, and "1" if
--              its load failed or else "0"
-- Guards are the claims that start with "_". They survive an invalidation.
--   _floor     expiry, the lowest source version that may be stored
--   _lag       expiry, the time of the last invalidation
--   _w<token>  expiry, token: a write-through is under way
--
-- A generation is a string: expiry, the shard's generation, token, the time it was minted.

local GENERATION_SLACK = 1000
local VALUE = '^V(%w+) (%d+) ()([^:]*:)'
local CLAIM = '%f[%w_]([%w_]+) (%d%d%d%d%d%d%d%d%d%d%d%d%d%x*:?w?)\n'
local VALUE_META = 13
local UNDERSCORE = 95
local CROWD = 5

local function digits(millis)
  return string.format('%013d', millis)
end

local function expiryOf(text)
  return tonumber(string.sub(text, 1, 13)) or 0
end

local function tokenOf(text)
  return string.sub(text, 14, 29)
end

-- Whether a label was made under exactly these generations.
local function isUnder(label, generations)
  return generations and string.sub(label, 30, 29 + #generations.tokens) == generations.tokens
end

-- What this run knows of the generations, by the common part that names them.
local knownGenerations = {}

local function forgetGenerations()
  knownGenerations = {}
end

-- The generations' tokens followed by ":", their earliest expiry, and when the youngest was minted.
-- Given a time, it mints those that are missing and makes all of them live until then. Otherwise it
-- returns false if one is missing, or its shard was retired since.
local function generationsOf(common, untilMillis)
  local known = knownGenerations[common]
  if known and known.expiry >= (untilMillis or 0) then
    return known
  end
  local tokens, expiry, youngest = '', math.huge, 0
  for _, key in ipairs(common.keys) do
    local record = inspect('GET', key)
    record = record and #record == 58 and not string.find(record, '%X')
        and tokenOf(record) == shard.generation and record
    if untilMillis and (not record or expiryOf(record) < untilMillis) then
      local held = digits(untilMillis + GENERATION_SLACK)
      record = held .. (record and string.sub(record, 14) or shard.generation .. mint() .. digits(now))
      redis.call('SET', key, record, 'PXAT', held)
    elseif not record then
      return false
    end
    tokens, expiry = tokens .. string.sub(record, 30, 45), math.min(expiry, expiryOf(record))
    youngest = math.max(youngest, math.min(tonumber(string.sub(record, 46)) or now, now))
  end
  known = {tokens = tokens .. ':', expiry = expiry, youngest = digits(youngest)}
  knownGenerations[common] = known
  return known
end

-- An entry's values by schema: their label, and where they and their body start and end; or false
-- for one that has expired.
local function valuesIn(entry)
  local values, at = {}, 1
  while at <= #entry do
    local schema, length, labelAt, label = string.match(entry, VALUE, at)
    local last = schema and labelAt + length - 1
    if not schema or last > #entry then
      foreign = foreign + 1
      break
    end
    if values[schema] == nil then
      values[schema] = expiryOf(label) > now and {label = label, first = at, bodyAt = labelAt + #label, last = last}
    end
    at = last + 1
  end
  return values
end

-- The text of the claims that have been read ahead and not saved since, or false for none.
local readAhead = {}

-- Reads the claims of all requests with one command, if they are a crowd, and tells whether they are.
-- A crowd saves commands at the price of not counting the keys of other types that it replaces.
local function readClaimsAhead()
  local items = ARGV[5]
  if #items < 2 * CROWD then
    return false
  end
  local keys, count, k, byte = {}, 0, 2, string.byte
  for at = 1, #items, 2 do
    local keyCount = byte(items, at)
    if keyCount == 2 then
      count = count + 1
      keys[count] = KEYS[k + 2]
    end
    k = k + keyCount % 128
  end
  for i, text in ipairs(count > 0 and redis.call('MGET', unpack(keys)) or {}) do
    readAhead[keys[i]] = text
  end
  return true
end

-- The unexpired claims in a key by name, and whether the key exists.
local function claimsAt(key)
  local text, claims = readAhead[key], {}
  if text == nil then
    text = inspect('GET', key)
  end
  if text then
    local unread = #text
    for name, claim in string.gmatch(text, CLAIM) do
      claims[name] = expiryOf(claim) > now and claim or nil
      unread = unread - #name - #claim - 2
    end
    foreign = foreign + (unread > 0 and 1 or 0)
  end
  return claims, text
end

local function saveClaims(key, claims)
  readAhead[key] = nil
  local text, longest = '', nil
  for name, claim in next, claims do
    text = text .. name .. ' ' .. claim .. '\n'
    longest = longest and expiryOf(longest) > expiryOf(claim) and longest or claim
  end
  if longest then
    redis.call('SET', key, text, 'PXAT', string.sub(longest, 1, 13))
  else
    redis.call('DEL', key)
  end
end

local function setbackOf(leaseName)
  return 'x' .. string.sub(leaseName, 2)
end

local function floorIn(claims)
  return claims._floor and string.sub(claims._floor, 14)
end

local function isBeingWritten(claims)
  for name in next, claims do
    if string.sub(name, 1, 2) == '_w' then
      return true
    end
  end
  return false
end

local function isOutdated(claims, version)
  return version and claims._floor and version < floorIn(claims)
end

-- Leaves the guards of an invalidation among the claims: its time, and its version as the floor.
local function guard(claims, lagMillis, version, floorMillis)
  if lagMillis ~= '0' then
    claims._lag = digits(now + lagMillis) .. digits(now)
  end
  if version and not isOutdated(claims, version) then
    claims._floor = digits(now + floorMillis) .. version
  end
end

local function erase(key)
  if inspect('STRLEN', key) > 0 then
    redis.call('DEL', key)
  end
end

-- Takes every schema's lease out of an entry's claims, and logs its change.
local function revoke(claims, subject)
  for name in next, claims do
    if string.byte(name) ~= UNDERSCORE then
      claims[name] = nil
    end
  end
  changed(subject)
end

-- Invalidates the entry of the request whose keys follow KEYS[k].
local function invalidate(k, subject)
  local claims, exist = claimsAt(KEYS[k + 2])
  erase(KEYS[k + 1])
  revoke(claims, subject)
  if exist then
    saveClaims(KEYS[k + 2], claims)
  end
end

-- Adds a lease or fence to the claims, and saves them. Replies "L", when the entry may last have
-- been invalidated, the token, the generations, and the lowest source version that may be stored.
local function grant(common, key, claims, name, millis, sharedToken)
  common.leaseEnd = common.leaseEnd or now + millis
  common.leaseExpiry = common.leaseExpiry or digits(common.leaseEnd)
  local generations = generationsOf(common, common.leaseEnd)
  local lease = (sharedToken or mint()) .. generations.tokens
  claims[name] = common.leaseExpiry .. lease
  saveClaims(key, claims)
  local invalidatedAt = generations.youngest
  if claims._lag then
    local lag = tonumber(string.sub(claims._lag, 14)) or now
    invalidatedAt = digits(math.min(math.max(lag, tonumber(invalidatedAt)), now))
  end
  return 'L' .. invalidatedAt .. lease .. (floorIn(claims) or '')
end

local function isAwaited(lease)
  return string.sub(lease, -1) == 'w'
end

-- Wakes the nodes that wait for a lease which has just been removed.
local function wake(lease, subject)
  if isAwaited(lease) then
    notify(subject)
  end
end
