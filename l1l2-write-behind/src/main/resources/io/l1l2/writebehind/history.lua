-- Notices when Redis has lost part of a queue, and remembers what recovery needs. This is recovery
-- format 1, which only adds to the queue: three more common keys, and fields of its state.
--
--   r1:flushed  zset  subject -> its last flushed version, for a while. With a tab before it, a
--                     subject that was queued again -> up to which version it had no later write;
--                     with two tabs -> when it was queued again.
--   r1:keepers  zset  node -> the version up to which it may accept writes; +inf if it is missing
--   r1:senders  zset  node -> the last version that it accepted
--
--   r1:epoch      the shard's generation and a token. It changes whenever writes may have been lost.
--   r1:heldUntil  until when nothing is flushed, so that all nodes can tell what they know first
--   r1:forgotten  a write up to this version may have been flushed without r1:flushed showing it
--   r1:orphans    set while the stream may name subjects that are no longer pending
--   r1:leftBy     the claim that was settled last, if it left writes pending

local FLUSHED_MILLIS = 600000
local FLUSHED_PER_CACHE = 100000
local MOST_AT_ONCE = 2000

local function whole(number)
  return string.format('%d', number)
end

local function scoreOf(key, member)
  return tonumber(redis.call('ZSCORE', key, member)) or 0
end

local function stateOf(queue, field)
  return tonumber(redis.call('HGET', queue.state, field)) or 0
end

local function raise(queue, field, number)
  if tonumber(number) > stateOf(queue, field) then
    redis.call('HSET', queue.state, field, whole(number))
  end
end

local function versionOf(write)
  return tonumber((string.match(write or '', HEAD))) or 0
end

local function pendingVersion(queue, subject)
  return versionOf(redis.call('HGET', queue.pending, subject))
end

local function countDead(queue)
  return redis.call('ZCOUNT', queue.retries, '+inf', '+inf')
end

-- Whether the queue's keys agree. They stop agreeing when Redis evicts some of them.
local function isIntact(queue)
  local size, unflushed = redis.call('HLEN', queue.pending), redis.call('ZCOUNT', queue.ages, '-inf', '+inf')
  if size ~= unflushed + countDead(queue) then
    return false
  elseif redis.call('XRANGE', queue.stream, '-', '+', 'COUNT', 1)[1] then
    return size > 0 or redis.call('HEXISTS', queue.state, 'r1:orphans') == 1
  elseif redis.call('EXISTS', queue.stream) == 0 then
    return false
  elseif size == 0 then
    local leftBy, lastId = unpack(redis.call('HMGET', queue.state, 'r1:leftBy', 'lastId'))
    return not leftBy or leftBy ~= lastId
  end
  return unflushed == 0 or redis.call('ZCOUNT', queue.retries, '-inf', '(+inf') > 0
end

-- Takes a write out of the queue without a flush. Its place in the stream goes at the next claim.
local function drop(queue, subject)
  if redis.call('ZREM', queue.retries, subject) == 0 then
    redis.call('HSET', queue.state, 'r1:orphans', 1)
  end
  redis.call('HDEL', queue.pending, subject)
  redis.call('ZREM', queue.ages, subject)
  redis.call('HDEL', queue.state, 'r1:leftBy')
end

-- Makes the other keys agree with the pending writes, and ends any claim on the old stream.
local function reindex(queue)
  for _, key in ipairs({queue.ages, queue.retries}) do
    for _, subject in ipairs(redis.call('ZRANGE', key, 0, -1)) do
      if redis.call('HEXISTS', queue.pending, subject) == 0 then
        redis.call('ZREM', key, subject)
      end
    end
  end
  for _, subject in ipairs(redis.call('HKEYS', queue.pending)) do
    if redis.call('ZSCORE', queue.retries, subject) ~= 'inf' then
      redis.call('ZADD', queue.ages, 'NX', whole(math.max(1, pendingVersion(queue, subject))), subject)
    end
  end
  redis.call('XADD', queue.stream, 'MAXLEN', 0, '*', 's', '') -- Leaves it empty, but there.
  for _, subject in ipairs(redis.call('ZRANGE', queue.ages, 0, -1)) do
    if not redis.call('ZSCORE', queue.retries, subject) then
      enqueue(queue, subject)
    end
  end
  redis.call('HDEL', queue.state, 'owner', 'r1:orphans', 'r1:leftBy')
end

local function startEpoch(queue)
  queue.epoch = shard.generation .. mint()
  redis.call('HSET', queue.state, 'r1:epoch', queue.epoch)
  for _, node in ipairs(redis.call('ZRANGE', queue.keepers, '-inf', '(+inf', 'BYSCORE')) do
    redis.call('ZREM', queue.keepers, node)
  end
end

-- The queue with its epoch, which is a new one if the shard was retired or the queue is damaged.
local function openQueue(common)
  local queue = queueIn(common)
  queue.flushed, queue.keepers, queue.senders = unpack(common.keys, 7)
  queue.epoch = redis.call('HGET', queue.state, 'r1:epoch')
  if not isIntact(queue) then
    reindex(queue)
    startEpoch(queue)
  elseif string.sub(queue.epoch or '', 1, 16) ~= shard.generation then
    startEpoch(queue)
  end
  return queue
end

-- Checks that this history has the last write that a node accepted. The change log cannot tell
-- that to a node which was away for long.
local function witness(queue, node, epoch, version)
  if epoch == queue.epoch and scoreOf(queue.senders, node) < tonumber(version) then
    startEpoch(queue)
  end
end

local function isHeld(queue)
  return stateOf(queue, 'r1:heldUntil') > now
end

local function oldestVersion(queue)
  return tonumber(redis.call('ZRANGE', queue.ages, 0, 0, 'WITHSCORES')[2]) or 0
end

-- A line with the time, the last version, the oldest version to flush or 0, the numbers of pending
-- writes and of dead letters, 1 if flushing is held, and the epoch.
local function statusOf(queue)
  return string.format('%d %d %d %d %d %d %s\n', now, stateOf(queue, 'version'), oldestVersion(queue),
      redis.call('HLEN', queue.pending), countDead(queue), isHeld(queue) and 1 or 0, queue.epoch)
end

-- Forgets the oldest flushed versions, once they are too many, or old and no recovery is recent.
local function trimFlushed(queue)
  local count = redis.call('ZCOUNT', queue.flushed, '-inf', '+inf') - math.floor(FLUSHED_PER_CACHE / ARGV[2])
  if stateOf(queue, 'r1:heldUntil') < now - FLUSHED_MILLIS then
    count = math.max(count, redis.call('ZCOUNT', queue.flushed, '-inf', whole((now - FLUSHED_MILLIS) * 1000)))
  end
  if count > 0 then
    local oldest = redis.call('ZRANGE', queue.flushed, 0, math.min(count, MOST_AT_ONCE) - 1)
    raise(queue, 'r1:forgotten', scoreOf(queue.flushed, oldest[#oldest]))
    redis.call('ZREM', queue.flushed, unpack(oldest))
  end
end

-- Takes a list of versions, each followed by its subject.
local function noteFlushed(queue, list)
  for from = 1, #list, MOST_AT_ONCE do
    redis.call('ZADD', queue.flushed, 'GT', unpack(list, from, math.min(#list, from + MOST_AT_ONCE - 1)))
    trimFlushed(queue)
  end
end
