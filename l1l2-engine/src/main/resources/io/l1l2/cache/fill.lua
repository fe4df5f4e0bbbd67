#!lua
-- l1l2 fill
-- Stores a value if its lease and the lease's generations still hold, and consumes the lease.
-- Redis refuses the whole script when it is out of memory.
--
-- Request: the lease's field name, the value's expiry and the lease's token, the value's body,
-- the subject, the value's source version or "", and how long to keep that version as the floor.
-- Reply: "+" if stored, "-" if refused.

-- A value replaces a live one. Other schemas' values go if they have expired, or if the bytes
-- differ, which is also logged so that other nodes fetch the new value.
local function replace(shard, key, name, altered, subject)
  local _, others = survey(key)
  for _, other in ipairs(others) do
    if other ~= name and ((altered and string.sub(other, 1, 1) == 'v') or not isUnexpired(redis.call('HGET', key, other))) then
      redis.call('HDEL', key, other)
    end
  end
  if altered then
    changed(shard, 'r' .. string.sub(subject, 2))
  end
end

return serve(function(shard, k, keyCount, a)
  local key, leaseName, head, body, subject, version = KEYS[k + 1], unpack(ARGV, a + 1, a + 5)
  local name = 'v' .. string.sub(leaseName, 2)
  local lease, old, floor = unpack(inspect('HMGET', key, leaseName, name, '_floor'))
  if not lease or tokenOf(lease) ~= tokenOf(head) then
    return '-'
  end
  local generations = currentGenerations(shard, k, keyCount)
  local outdated = version ~= '' and floor and isUnexpired(floor) and version < string.sub(floor, 14)
  local holds = isUnder(lease, generations) and isUnexpired(head) and not outdated
  if holds then
    local expiry = string.sub(head, 1, 13)
    holdGenerations(shard, k, keyCount, tonumber(expiry))
    redis.call('HSET', key, name, head .. generations .. body)
    redis.call('PEXPIREAT', key, expiry, 'GT')
    if version ~= '' then
      setField(key, '_floor', ARGV[a + 6], version)
    end
    if old and isUnder(old, generations) and isUnexpired(old) then
      local altered = string.sub(old, 30 + #generations + VALUE_META) ~= string.sub(body, 1 + VALUE_META)
      replace(shard, key, name, altered, subject)
    end
  end
  redis.call('HDEL', key, leaseName)
  wake(shard, lease, subject)
  return holds and '+' or '-'
end)
