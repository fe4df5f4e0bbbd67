#!lua
-- l1l2 fill
-- Stores a value if its lease and the lease's generations still hold, and consumes the lease.
-- Redis refuses the whole script when it is out of memory.
--
-- Common: the lease's name, and how long to keep a source version as the floor.
-- Request: the value as it will stand in the entry, the subject, and the value's source version if
-- it has one. The value's label is the lease's, but for the expiry.
-- Reply: "+" if stored, "-" if refused.

-- How many bytes of values one run may offer. They go to every node, whether it waits or not.
local roomForOffers = 4096

-- Sends a stored value to the nodes that wait for it, which spares each a read. To nodes of 0.1.0
-- that is a notice about a cache which they do not have.
local function offer(lease, subject, text)
  if isAwaited(lease) and #text <= roomForOffers then
    roomForOffers = roomForOffers - #text
    notify('e::1 ' .. subject .. '\n' .. text)
  end
end

local function payloadOf(entry, value)
  return string.sub(entry, value.bodyAt + VALUE_META, value.last)
end

-- Stores a value in an entry that exists. If it alters a live one, the other schemas' values go,
-- and that is logged so that other nodes fetch the new value.
local function merge(key, text, generations, subject)
  local entry = inspect('GET', key) or ''
  local others = valuesIn(entry)
  local schema, new = next(valuesIn(text))
  local old, expiry = others[schema], expiryOf(new.label)
  others[schema] = nil
  if old and isUnder(old.label, generations) and payloadOf(entry, old) ~= payloadOf(text, new) then
    others = {}
    changed('r' .. string.sub(subject, 2))
  end
  for _, other in next, others do
    if other then
      text = text .. string.sub(entry, other.first, other.last)
      expiry = math.max(expiry, expiryOf(other.label))
    end
  end
  redis.call('SET', key, text, 'PXAT', digits(expiry))
end

readClaimsAhead()

return serve(function(common, k, a, argCount)
  local text, subject, version = ARGV[a + 1], ARGV[a + 2], argCount > 2 and ARGV[a + 3]
  local claims = claimsAt(KEYS[k + 2])
  local lease = claims[common[1]]
  local _, _, _, label = string.match(text, VALUE)
  if not lease or tokenOf(lease) ~= tokenOf(label) then
    return '-'
  end
  local expiry = expiryOf(label)
  local holds = isUnder(label, generationsOf(common)) and expiry > now and not isOutdated(claims, version)
  if holds then
    local generations = generationsOf(common, expiry)
    if not redis.call('SET', KEYS[k + 1], text, 'PXAT', string.sub(label, 1, 13), 'NX') then
      merge(KEYS[k + 1], text, generations, subject)
    end
    guard(claims, '0', version, common[2])
    claims[setbackOf(common[1])] = nil
    offer(lease, subject, text)
  end
  claims[common[1]] = nil
  saveClaims(KEYS[k + 2], claims)
  wake(lease, subject)
  return holds and '+' or '-'
end)
