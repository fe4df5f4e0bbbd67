#!lua
-- l1l2 accept
-- Queues a write and invalidates its entry in one step. Redis refuses it when out of memory.
--
-- Common: the server times between which to run, and the limit on pending writes. To run too early
-- means that the caller has misjudged this server's clock.
-- Request: the subject, and the schema and value. Its keys are the entry's.
-- Reply: "+" accepted, "F" full or "T" untimely.

local queue

-- Reads the queue once per run. Versions are microseconds, so that they keep growing even if Redis
-- loses the counter.
local function openQueue(common)
  queue = queueIn(common)
  local last = tonumber(redis.call('HGET', queue.state, 'version')) or 0
  queue.version = math.max(last, time[1] * 1000000 + time[2] - 1)
  queue.size = redis.call('HLEN', queue.pending)
end

return serve(function(common, k, a)
  if not queue then
    openQueue(common)
  end
  local subject, body, earliest, deadline, limit = ARGV[a + 1], ARGV[a + 2], unpack(common)
  if now < tonumber(earliest) or now > tonumber(deadline) then
    return 'T'
  end
  local merges = redis.call('HEXISTS', queue.pending, subject) == 1
  if not merges and queue.size >= tonumber(limit) then
    return 'F'
  end
  queue.version = queue.version + 1
  local version = string.format('%d', queue.version)
  redis.call('HSET', queue.state, 'version', version)
  if not merges or redis.call('ZREM', queue.retries, subject) == 1 then
    enqueue(queue, subject)
    redis.call('ZADD', queue.ages, 'NX', version, subject)
  end
  queue.size = queue.size + redis.call('HSET', queue.pending, subject, record(version, 0, 0, '', body))
  invalidate(k, subject)
  return '+'
end)
