#!lua
-- l1l2 accept
-- Queues writes and invalidates their entries in one step. Redis refuses it when out of memory.
--
-- Common: the server times between which to run, the limit on pending writes, the node, and the
-- epoch and version of its last write. To run too early means that the caller has misjudged this
-- server's clock.
-- Request: the subject, and the schema and value. Its keys are the entry's.
-- Reply: "+", the epoch and the version if accepted; "F" full; or "T" untimely.

local queue

-- The accepted writes that are not stored yet. One command for all costs far less than one for each.
local count, subjects, versions, bodies, keysAt = 0, {}, {}, {}, {}

-- Reads the queue once per run. Versions are microseconds, so that they keep growing even if Redis
-- loses the counter.
local function prepare(common)
  local node, epoch, version = unpack(common, 4)
  queue = openQueue(common)
  witness(queue, node, epoch, version)
  queue.node = node
  queue.version = math.max(stateOf(queue, 'version'), tonumber(version), time[1] * 1000000 + time[2] - 1)
  queue.size = redis.call('HLEN', queue.pending)
end

-- An entry has claims only for a while, as during a load. Without any, it just has to go.
local function invalidateAll()
  local entries, claims = {}, {}
  for i = 1, count do
    entries[i], claims[i] = KEYS[keysAt[i] + 1], KEYS[keysAt[i] + 2]
  end
  if redis.call('EXISTS', unpack(claims)) > 0 then
    for i = 1, count do
      invalidate(keysAt[i], subjects[i])
    end
  else
    redis.call('DEL', unpack(entries))
    for i = 1, count do
      changed(subjects[i])
    end
  end
end

local function storeAccepted()
  if count > 0 then
    store(queue, subjects, versions, bodies)
    invalidateAll()
    redis.call('HSET', queue.state, 'version', versions[count])
    redis.call('ZADD', queue.senders, 'GT', versions[count], queue.node)
    queue.size = redis.call('HLEN', queue.pending)
    count, subjects, versions, bodies, keysAt = 0, {}, {}, {}, {}
  end
end

-- Near the limit it matters which writes replace others, so those before this one are stored first.
local function hasRoomFor(subject, limit)
  if queue.size < limit and queue.size + count >= limit then
    storeAccepted()
  end
  return queue.size < limit or redis.call('HEXISTS', queue.pending, subject) == 1
end

return serve(function(common, k, a)
  if not queue then
    prepare(common)
  end
  if not common.limit then
    common.timely = now >= tonumber(common[1]) and now <= tonumber(common[2])
    common.limit = tonumber(common[3])
  end
  local subject = ARGV[a + 1]
  if not common.timely then
    return 'T'
  elseif not hasRoomFor(subject, common.limit) then
    return 'F'
  end
  queue.version = queue.version + 1
  local version = whole(queue.version)
  count = count + 1
  subjects[count], versions[count], bodies[count], keysAt[count] = subject, version, ARGV[a + 2], k
  return '+' .. queue.epoch .. version
end, storeAccepted)
