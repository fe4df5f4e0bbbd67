-- One cache's queued writes in one shard, format 1. These are the common keys; none expires.
--
--   pending    hash    subject -> its latest write. Reads look here before the source.
--   stream     stream  the subjects to flush, oldest first, each at most once
--   ages       zset    subject -> its oldest version that is not flushed; without dead letters
--   retries    zset    subject -> when to try again, or +inf for a dead letter
--   state      hash    the last version given out, the claim of the worker that is flushing, and
--                      until when each schema counts as having a live worker
--   contested  hash    subject -> its last flushed write, while a deposed worker may yet undo it
--
-- A write is "1 \t version \t round \t attempts \t error \t schema \n value". A worker's report
-- applies to it only while its version and round are those that the worker took. Each repair raises
-- the round, to an odd number if the write has been flushed before.

local HEAD = '^1\t(%d+)\t(%d+)\t(%d+)\t([^\t\n]*)\t()'
local MOST_PER_READ = 64
local SMALL_WRITE_BYTES = 4096

local function queueIn(common)
  local keys = common.keys
  return {pending = keys[1], stream = keys[2], ages = keys[3], retries = keys[4], state = keys[5], contested = keys[6]}
end

local function enqueue(queue, subject)
  redis.call('XADD', queue.stream, '*', 's', subject)
end

local function record(version, round, attempts, failure, body)
  return '1\t' .. version .. '\t' .. round .. '\t' .. attempts .. '\t' .. failure .. '\t' .. body
end

-- Calls visit(i, write or false) for each subject, until that returns true. Writes may be huge, so
-- it reads more of them at once only while they are small.
local function eachPending(queue, subjects, visit)
  local done, step = 0, 1
  while done < #subjects do
    local writes = redis.call('HMGET', queue.pending, unpack(subjects, done + 1, math.min(#subjects, done + step)))
    step = math.min(2 * step, MOST_PER_READ)
    for i = 1, #writes do
      local write = writes[i]
      if visit(done + i, write) then
        return
      elseif write and #write > SMALL_WRITE_BYTES then
        step = 1
      end
    end
    done = done + #writes
  end
end

-- Makes writes the latest of their subjects, given three lists of the same length. A write that
-- replaces another keeps its place in the stream.
local function store(queue, subjects, versions, bodies)
  local writes, ages = {}, {}
  for i = 1, #subjects do
    local subject, version = subjects[i], versions[i]
    writes[2 * i - 1], writes[2 * i] = subject, record(version, '0', '0', '', bodies[i])
    ages[2 * i - 1], ages[2 * i] = version, subject
  end
  local added = redis.call('HSET', queue.pending, unpack(writes))
  if added == #subjects then
    redis.call('ZADD', queue.ages, 'NX', unpack(ages))
    for i = 1, added do
      enqueue(queue, subjects[i])
    end
    return
  end
  local anyRetries = redis.call('EXISTS', queue.retries) == 1
  if added == 0 and not anyRetries then
    return
  end
  -- A subject is in the stream already if it has an age and does not wait for a retry.
  for i = 1, #subjects do
    local hadNoAge = redis.call('ZADD', queue.ages, 'NX', versions[i], subjects[i]) == 1
    local waited = anyRetries and redis.call('ZREM', queue.retries, subjects[i]) == 1
    if hadNoAge or waited then
      enqueue(queue, subjects[i])
    end
  end
end
