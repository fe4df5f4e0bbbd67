#!lua flags=allow-oom
-- l1l2 invalidate
-- Deletes an entry or a generation and logs the change, also when Redis is out of memory.
--
-- Request: the subject: "e:..." an entry, "g:..." a cache, "t:..." a tag, "*" the whole shard.
-- For an entry may follow: how long to remember the time, a source version or "", and how long to
-- keep that as the floor. Then may follow a role, the lease's field name and time, and:
--   "p"  a put
--   "b"  a write-through begins: the writer's token, and how long its guard lasts
--   "e"  a write-through ends: the writer's token, and the token of the lease it began with
-- Reply: a granted lease if the caller may now store its value; otherwise "+".

local function invalidateEntry(shard, k, keyCount, a, argCount)
  local key = KEYS[k + 1]
  local subject, lagMillis, version, floorMillis, role, leaseName, leaseMillis, writer, detail =
      unpack(ARGV, a + 1, a + argCount)
  local mayStore = role ~= nil
  if role == 'e' then
    -- Any other write or invalidation since the beginning has taken the lease away.
    local lease = inspect('HGET', key, leaseName)
    mayStore = lease and tokenOf(lease) == detail and isUnder(lease, currentGenerations(shard, k, keyCount))
    redis.call('HDEL', key, '_w' .. writer)
  end

  local guards, others = survey(key)
  local versioned = version and version ~= ''
  local outdated = versioned and guards._f and version < guards._f
  if outdated and role == 'p' then
    return '+'
  end
  drop(shard, key, subject, guards, others)
  if versioned and not outdated then
    setField(key, '_floor', floorMillis, version)
  end
  if lagMillis and lagMillis ~= '0' then
    setField(key, '_lag', lagMillis, nowDigits)
  end
  if role == 'b' then
    setField(key, '_w' .. writer, detail, writer)
  end
  if mayStore and not outdated and not guards._w then
    return grant(shard, k, keyCount, leaseName, leaseMillis, guards)
  end
  return '+'
end

return serve(function(shard, k, keyCount, a, argCount)
  local subject = ARGV[a + 1]
  if string.sub(subject, 1, 1) == 'e' then
    return invalidateEntry(shard, k, keyCount, a, argCount)
  elseif subject == '*' then
    retire(shard, {})
  else
    redis.call('DEL', KEYS[k + 1])
    remember(KEYS[k + 1], false)
    changed(shard, subject)
  end
  return '+'
end)
