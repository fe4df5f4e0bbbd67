#!lua
-- l1l2 put
-- Invalidates an entry and stores a value in its place. Redis refuses it when out of memory.
--
-- This may run late or twice, so it stores only if the log shows no change to the entry since the
-- put began. Otherwise it grants a lease, which only a caller that is still waiting can fill.
--
-- Common: the schema, how long a lease lasts, how long to remember the time, how long to keep a
-- version as the floor, and the position up to which the caller knew the log when the put began.
-- Request: the subject, the value's lifetime, its body, and its source version if it has one.
-- Reply: "S" and the version token if stored; a granted lease; or "+" if it may not be stored.

local WINDOW = 64
local crowded = readClaimsAhead()

-- What the records after `unscanned` say: when each entry last changed, and when anything wider did.
local unscanned, changedAt, clearedAt = nil, {}, 0

-- Reads the log back to a position. Returns its sequence number, or false if the position is too
-- old or of another history, or if a cache, a tag or the shard was invalidated since.
local function scanSince(position)
  local seq = tonumber(string.match(position, ' (%d+) '))
  unscanned = unscanned or shard.seq
  if not seq or seq > shard.seq or unscanned - seq > WINDOW
      or (position ~= shard.position and string.sub(recordAt(seq) or '', 1, #position) ~= position) then
    return false
  end
  while unscanned > seq do
    for kind, name in string.gmatch(recordAt(unscanned), '\n(.)([^\n]*)') do
      if kind == 'e' or kind == 'r' then
        changedAt[name] = changedAt[name] or unscanned
      else
        clearedAt = math.max(clearedAt, unscanned)
      end
    end
    unscanned = unscanned - 1
  end
  return clearedAt <= seq and seq
end

-- Notes a change to the entry, and tells whether there was another since the put began.
local function noteChange(common, position, subject)
  if common.since == nil then
    common.since = scanSince(position)
  end
  local name = string.sub(subject, 2)
  local overtaken = not common.since or (changedAt[name] or 0) > common.since
  changedAt[name] = math.huge
  return overtaken
end

local function store(common, key, schema, expiry, body)
  local token, expiryText = mint(), digits(expiry)
  local tokens = generationsOf(common, expiry).tokens
  if not crowded then
    inspect('STRLEN', key) -- Counts foreign data, which SET would replace unseen.
  end
  local head = string.format('V%s %d ', schema, #expiryText + #token + #tokens + #body)
  redis.call('SET', key, head .. expiryText .. token .. tokens .. body, 'PXAT', expiryText)
  return 'S' .. token
end

return serve(function(common, k, a, argCount)
  local schema, leaseMillis, lagMillis, floorMillis, position = unpack(common)
  local subject, millis, body, version = unpack(ARGV, a + 1, a + argCount)
  local key, claimsKey = KEYS[k + 1], KEYS[k + 2]
  local claims, exist = claimsAt(claimsKey)
  if version and isOutdated(claims, version) then
    return '+'
  end
  local overtaken = noteChange(common, position, subject)
  if not (exist or overtaken or version) and lagMillis == '0' then
    changed(subject) -- The usual put has no claims before it, and leaves none.
    return store(common, key, schema, now + millis, body)
  end
  local blocked = isBeingWritten(claims)
  local reply = '+'
  revoke(claims, subject)
  guard(claims, lagMillis, version, floorMillis)
  if overtaken or blocked then
    erase(key)
  else
    reply = store(common, key, schema, now + millis, body)
  end
  if overtaken and not blocked then
    return grant(common, claimsKey, claims, 'l' .. schema, leaseMillis)
  elseif exist or next(claims) then
    saveClaims(claimsKey, claims)
  end
  return reply
end)
