#!lua
-- l1l2 accept
-- Queues a write and invalidates its entry in one step. Redis refuses it when out of memory.
--
-- Keys: the queue's first five, then the entry.
-- Request: the subject, the server times between which to run, the limit on pending writes, and the
-- schema and value. To run too early means that the caller has misjudged this server's clock.
-- Reply: "+" accepted, "F" full or "T" untimely; then the time.

return serve(function(shard, k, _, a)
  local queue, entry = queueAt(k), KEYS[k + 6]
  local subject, earliest, deadline, limit, body = unpack(ARGV, a + 1, a + 5)
  if now < tonumber(earliest) or now > tonumber(deadline) then
    return 'T' .. nowDigits
  end
  local merges = redis.call('HEXISTS', queue.pending, subject) == 1
  if not merges and redis.call('HLEN', queue.pending) >= tonumber(limit) then
    return 'F' .. nowDigits
  end
  -- Microseconds, so that versions keep growing even if Redis loses this counter.
  local last = tonumber(redis.call('HGET', queue.state, 'version')) or 0
  local version = string.format('%d', math.max(last + 1, time[1] * 1000000 + time[2]))
  redis.call('HSET', queue.state, 'version', version)
  if not merges or redis.call('ZREM', queue.retries, subject) == 1 then
    enqueue(queue, subject)
    redis.call('ZADD', queue.ages, 'NX', version, subject)
  end
  redis.call('HSET', queue.pending, subject, record(version, 0, 0, '', body))
  drop(shard, entry, subject, survey(entry))
  return '+' .. nowDigits
end)
