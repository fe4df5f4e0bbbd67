#!lua
-- l1l2 accept
-- Queues a write and invalidates its entry in one step. Redis refuses it when out of memory.
--
-- Keys: the queue's first five, then the entry.
-- Request: the subject, the server times between which to run, the limit on pending writes, and the
-- schema and value. To run too early means that the caller has misjudged this server's clock.
-- Reply: "+" accepted, "F" full or "T" untimely; then the time.

-- A shard's queue, read once per run. Versions are microseconds, so that they keep growing even if
-- Redis loses the counter.
local function queueOf(shard, k)
  if not shard.queue then
    local queue = queueAt(k)
    local last = tonumber(redis.call('HGET', queue.state, 'version')) or 0
    queue.version = math.max(last, time[1] * 1000000 + time[2] - 1)
    queue.size = redis.call('HLEN', queue.pending)
    shard.queue = queue
  end
  return shard.queue
end

return serve(function(shard, k, _, a)
  local queue, entry = queueOf(shard, k), KEYS[k + 6]
  local subject, earliest, deadline, limit, body = unpack(ARGV, a + 1, a + 5)
  if now < tonumber(earliest) or now > tonumber(deadline) then
    return 'T' .. nowDigits
  end
  local merges = redis.call('HEXISTS', queue.pending, subject) == 1
  if not merges and queue.size >= tonumber(limit) then
    return 'F' .. nowDigits
  end
  queue.version = queue.version + 1
  local version = string.format('%d', queue.version)
  redis.call('HSET', queue.state, 'version', version)
  if not merges or redis.call('ZREM', queue.retries, subject) == 1 then
    enqueue(queue, subject)
    redis.call('ZADD', queue.ages, 'NX', version, subject)
  end
  queue.size = queue.size + redis.call('HSET', queue.pending, subject, record(version, 0, 0, '', body))
  drop(shard, entry, subject, survey(entry))
  return '+' .. nowDigits
end)
