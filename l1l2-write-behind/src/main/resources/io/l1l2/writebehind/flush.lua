#!lua flags=allow-oom
-- l1l2 flush
-- Flushing and reading a queue, and its dead letters. The first argument names the action.
-- A list of writes in a reply is "subject \t length \n" and then the write, for each.

local CONTEST_MILLIS = 600000
local OTHER_FORMAT_MILLIS = 1000

-- HEAD without its captures, which cost a string each.
local KNOWN_FORMAT = string.gsub(HEAD, '[()]', '')

-- Adds a write to the parts of a reply.
local function list(parts, subject, write)
  local n = #parts
  parts[n + 1], parts[n + 2], parts[n + 3] = subject, string.format('\t%d\n', #write), write
end

-- Has a subject's latest write flushed once more, since an older one may have landed after it.
local function reflush(queue, subject)
  local pending = redis.call('HGET', queue.pending, subject)
  local write = pending or redis.call('HGET', queue.contested, subject)
  local version, round, attempts, failure, bodyAt = string.match(write or '', HEAD)
  if not version then
    return
  end
  round = round + ((pending or round % 2 == 1) and 2 or 1)
  redis.call('HSET', queue.pending, subject, record(version, round, attempts, failure, string.sub(write, bodyAt)))
  if not pending then
    enqueue(queue, subject)
    redis.call('ZADD', queue.ages, version, subject)
  end
end

-- The last claim ran out unsettled. Its worker may be paused rather than dead, so the latest
-- writes of its subjects are kept until it reports, or for long enough to give up on it.
local function depose(queue, owner, lastId)
  redis.call('HSET', queue.contested, '\t' .. owner, '')
  for _, item in ipairs(redis.call('XRANGE', queue.stream, '-', lastId)) do
    redis.call('HSETNX', queue.contested, item[2][2], '')
  end
  redis.call('HSET', queue.state, 'contestedUntil', digits(now + CONTEST_MILLIS))
  redis.call('HINCRBY', queue.state, 'deposed', 1)
  redis.call('HDEL', queue.state, 'owner')
end

local function endContest(queue)
  redis.call('DEL', queue.contested)
  redis.call('HDEL', queue.state, 'contestedUntil', 'deposed')
end

-- A deposed worker never reported, and may have written before it died.
local function giveUpContest(queue)
  for _, subject in ipairs(redis.call('HKEYS', queue.contested)) do
    reflush(queue, subject)
  end
  endContest(queue)
end

local function hasWorker(queue, schema, at)
  return (tonumber(redis.call('HGET', queue.state, 'schema:' .. schema)) or 0) > at
end

-- Queues some of the retries that are due, but leaves those of another schema to its workers, if it
-- has any. Each costs a call of the writer, so only a few may stand in front of a fresh write.
local function queueRetries(queue, ownSchema, count, allowed)
  for _, subject in ipairs(redis.call('ZRANGE', queue.retries, '-inf', digits(now), 'BYSCORE', 'LIMIT', 0, count)) do
    local schema = string.match(redis.call('HGET', queue.pending, subject) or '', '^[^\n]*\t([^\t\n]*)\n')
    if not schema or schema == ownSchema or not hasWorker(queue, schema, now) then
      redis.call('ZREM', queue.retries, subject)
      enqueue(queue, subject)
      allowed = allowed - 1
      if allowed == 0 then
        return
      end
    end
  end
end

local actions = {}

-- Claims the queue, unless another worker has it or the nodes are recovering it. Replies the status,
-- then the writes to flush.
function actions.take(queue, worker, millis, count, retries, schema, restMillis, knownEpoch)
  if not hasWorker(queue, schema, now + millis + restMillis) then
    redis.call('HSET', queue.state, 'schema:' .. schema, digits(now + 2 * (millis + restMillis)))
  end
  local status = statusOf(queue)
  local owner, expiry, lastId, contestedUntil =
      unpack(redis.call('HMGET', queue.state, 'owner', 'expiry', 'lastId', 'contestedUntil'))
  if knownEpoch ~= queue.epoch or isHeld(queue) or (owner and tonumber(expiry) > now) then
    return status
  elseif owner then
    depose(queue, owner, lastId)
  elseif contestedUntil and tonumber(contestedUntil) < now then
    giveUpContest(queue)
  end
  if redis.call('HEXISTS', queue.state, 'r1:orphans') == 1 then
    reindex(queue)
  end
  queueRetries(queue, schema, count, tonumber(retries))
  local items, subjects = redis.call('XRANGE', queue.stream, '-', '+', 'COUNT', count), {}
  for i = 1, #items do
    subjects[i] = items[i][2][2]
  end
  local reply, bytes = {status}, 0
  eachPending(queue, subjects, function(i, write)
    local id, subject = items[i][1], subjects[i]
    if write and string.find(write, KNOWN_FORMAT) then
      list(reply, subject, write)
      lastId, bytes = id, bytes + #write
    elseif write then
      redis.call('XDEL', queue.stream, id)
      redis.call('ZADD', queue.retries, digits(now + OTHER_FORMAT_MILLIS), subject)
    else
      redis.call('XDEL', queue.stream, id)
      redis.call('ZREM', queue.ages, subject)
    end
    return bytes > REPLY_BYTES
  end)
  if #reply > 1 then
    redis.call('HSET', queue.state, 'owner', worker, 'expiry', digits(now + millis), 'lastId', lastId)
  end
  return table.concat(reply)
end

-- A claim may be among what Redis lost, so during a recovery its worker keeps all others waiting.
function actions.renew(queue, worker, millis)
  if isHeld(queue) and redis.call('HGET', queue.state, 'owner') ~= worker then
    raise(queue, 'r1:heldUntil', now + millis)
    return '+'
  elseif redis.call('HGET', queue.state, 'owner') ~= worker then
    return '-'
  end
  redis.call('HSET', queue.state, 'expiry', digits(now + millis))
  return '+'
end

-- Acts on one line of a report. Tells whether the write is done with, for the caller to remove.
local function settleWrite(queue, subject, write, takenVersion, takenRound, outcome, failure)
  local version, round, attempts, _, bodyAt = string.match(write or '', HEAD)
  if not write then
    return -- Recovery has dropped it.
  elseif version ~= takenVersion or round ~= takenRound or outcome == 'untried' then
    enqueue(queue, subject)
    if outcome == 'flushed' and version ~= takenVersion then
      redis.call('ZADD', queue.ages, 'XX', 'GT', string.format('%d', takenVersion + 1), subject)
    end
  elseif outcome == 'flushed' then
    return true
  else
    redis.call('HSET', queue.pending, subject, record(version, round, attempts + 1, failure, string.sub(write, bodyAt)))
    redis.call('ZADD', queue.retries, outcome == 'dead' and '+inf' or digits(now + outcome), subject)
    if outcome == 'dead' then
      redis.call('ZREM', queue.ages, subject)
    end
  end
end

local function settleAll(queue, lines)
  local count, subjects, versions, rounds, outcomes, failures = 0, {}, {}, {}, {}, {}
  for subject, version, round, outcome, failure in lines do
    count = count + 1
    subjects[count], versions[count], rounds[count] = subject, version, round
    outcomes[count], failures[count] = outcome, failure
  end
  local contested = redis.call('EXISTS', queue.contested) == 1
  local done, flushed = {}, {}
  eachPending(queue, subjects, function(i, write)
    local subject = subjects[i]
    if settleWrite(queue, subject, write, versions[i], rounds[i], outcomes[i], failures[i]) then
      done[#done + 1] = subject
      if contested and redis.call('HEXISTS', queue.contested, subject) == 1 then
        redis.call('HSET', queue.contested, subject, write)
      end
    end
    if outcomes[i] == 'flushed' then
      local n = #flushed
      flushed[n + 1], flushed[n + 2] = versions[i], subject
    end
  end)
  for from = 1, #done, MOST_AT_ONCE do
    local to = math.min(#done, from + MOST_AT_ONCE - 1)
    redis.call('HDEL', queue.pending, unpack(done, from, to))
    redis.call('ZREM', queue.ages, unpack(done, from, to))
  end
  noteFlushed(queue, flushed)
end

-- Ends a claim. Each line of the report is "subject, version, round, outcome, error" between
-- tabs; the outcome is "flushed", "untried", "dead", or the milliseconds until the next attempt.
-- Replies "+"; "D" if the worker was deposed, and its subjects will be flushed again; or "?" if
-- the claim is unknown, as it is once settled.
function actions.settle(queue, worker, report)
  local lines = string.gmatch(report, '([^\t]*)\t(%d+)\t(%d+)\t(%w+)\t([^\n]*)\n')
  local owner, lastId = unpack(redis.call('HMGET', queue.state, 'owner', 'lastId'))
  if owner == worker then
    redis.call('XTRIM', queue.stream, 'MINID', lastId)
    redis.call('XDEL', queue.stream, lastId)
    settleAll(queue, lines)
    redis.call('HSET', queue.state, 'r1:leftBy', redis.call('EXISTS', queue.pending) == 1 and lastId or '')
    redis.call('HDEL', queue.state, 'owner')
    return '+'
  elseif redis.call('HDEL', queue.contested, '\t' .. worker) == 1 then
    for subject in lines do
      reflush(queue, subject)
    end
    if redis.call('HINCRBY', queue.state, 'deposed', -1) == 0 then
      endContest(queue)
    end
    return 'D'
  end
  return '?'
end

-- Replies a line with the epoch. Then "P" and the subject's pending write; "C" and a flushed one
-- that a deposed worker may have undone in the source; or nothing.
function actions.pending(queue, subject)
  local write = redis.call('HGET', queue.pending, subject)
  if write then
    return queue.epoch .. '\nP' .. write
  end
  write = redis.call('HGET', queue.contested, subject) or ''
  return queue.epoch .. (write == '' and '\n' or '\nC' .. write)
end

function actions.deadLetters(queue, count)
  local reply, bytes = {}, 0
  for _, subject in ipairs(redis.call('ZRANGE', queue.retries, '+inf', '+inf', 'BYSCORE', 'LIMIT', 0, count)) do
    local write = redis.call('HGET', queue.pending, subject)
    if write and string.find(write, KNOWN_FORMAT) and bytes <= REPLY_BYTES then
      list(reply, subject, write)
      bytes = bytes + #write
    end
  end
  return table.concat(reply)
end

-- Takes a dead letter out of the dead ones, unless a later write has replaced it.
local function exhume(queue, subject, wantedVersion)
  local write = redis.call('HGET', queue.pending, subject)
  local version, round, _, _, bodyAt = string.match(write or '', HEAD)
  if version == wantedVersion and redis.call('ZSCORE', queue.retries, subject) == 'inf' then
    redis.call('ZREM', queue.retries, subject)
    return record(version, round, 0, '', string.sub(write, bodyAt))
  end
end

function actions.replay(queue, subject, version)
  local write = exhume(queue, subject, version)
  if write then
    redis.call('HSET', queue.pending, subject, write)
    redis.call('ZADD', queue.ages, version, subject)
    enqueue(queue, subject)
  end
  return write and '+' or '-'
end

-- The request's keys are the entry's.
function actions.discard(queue, subject, version)
  if not exhume(queue, subject, version) then
    return '-'
  end
  redis.call('HDEL', queue.pending, subject)
  redis.call('HDEL', queue.state, 'r1:leftBy')
  redis.call('ZREM', queue.keepers, subject)
  noteFlushed(queue, {version, subject})
  invalidate(queue.k, subject)
  return '+'
end

local queue

return serve(function(common, k, a, argCount)
  queue = queue or openQueue(common)
  queue.k = k
  return actions[ARGV[a + 1]](queue, unpack(ARGV, a + 2, a + argCount))
end)
