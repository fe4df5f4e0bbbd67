#!lua flags=allow-oom
-- l1l2 lease
-- Renews or releases a lease or a writer's guard. It only compares: what is gone stays gone.
--
-- Request: the field name, its token, how long it is to last from now (0 releases), the subject.
-- Reply: "+" if the caller still held it, otherwise "-".

return serve(function(shard, k, keyCount, a)
  local key, name, millis = KEYS[k + 1], ARGV[a + 1], tonumber(ARGV[a + 3])
  local held = inspect('HGET', key, name)
  if not held or tokenOf(held) ~= ARGV[a + 2] then
    return '-'
  end
  if millis == 0 then
    redis.call('HDEL', key, name)
    wake(shard, held, ARGV[a + 4])
    return '+'
  end
  if keyCount > 1 then
    if not isUnder(held, currentGenerations(shard, k, keyCount)) then
      return '-'
    end
    holdGenerations(shard, k, keyCount, now + millis)
  end
  setField(key, name, millis, string.sub(held, 14))
  return '+'
end)
