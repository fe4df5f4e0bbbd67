#!lua flags=allow-oom
-- l1l2 keep
-- What a node does to keep its accepted writes safe. The first argument names the action, and the
-- second is the epoch that the node knows. In another epoch, all actions but "look" reply "?".

local SENDER_MILLIS = 86400000
local MISSING = 'Redis lost part of the queue, and a node that may have had writes in it has not come back'
local UNORDERED = 'Redis lost part of the queue, and writes were given up because later ones may have been flushed'
local LETTERS = 'Redis lost part of the queue, with dead letters in it'

local function hold(queue, millis)
  raise(queue, 'r1:heldUntil', now + millis)
end

-- Leaves a dead letter that stands for writes which may be lost. Its subject is that of no key.
local function notice(queue, subject, reason)
  redis.call('ZADD', queue.keepers, '+inf', subject)
  if redis.call('HSETNX', queue.pending, subject, record(whole(now * 1000), 0, 0, reason, '\n')) == 1 then
    redis.call('ZADD', queue.retries, '+inf', subject)
  end
end

-- The number of dead letters that are not notices.
local function countDeadWrites(queue)
  return countDead(queue) - redis.call('ZCOUNT', queue.keepers, '+inf', '+inf')
end

local function removeUpTo(key, score)
  local members = redis.call('ZRANGE', key, '-inf', whole(score), 'BYSCORE', 'LIMIT', 0, MOST_AT_ONCE)
  if #members > 0 then
    redis.call('ZREM', key, unpack(members))
  end
end

-- Counts a node among the keepers. One that has gone stays there until its writes are flushed.
local function enrol(queue, node, leaseMillis)
  if redis.call('HEXISTS', queue.pending, node) == 1 then
    drop(queue, node)
  end
  redis.call('ZADD', queue.keepers, whole(math.max((now + leaseMillis) * 1000, stateOf(queue, 'version'))), node)
  local oldest = oldestVersion(queue)
  removeUpTo(queue.keepers, oldest > 0 and math.min(oldest - 1, now * 1000) or now * 1000 + 999)
  removeUpTo(queue.senders, (now - SENDER_MILLIS) * 1000)
end

local actions = {}

-- Replies lines: the status, the number of dead writes, and each keeper. A node that knows another
-- epoch has to recover, and is not counted as back before it has.
function actions.look(queue, known, holdMillis, node, leaseMillis, acceptedEpoch, acceptedVersion)
  witness(queue, node, acceptedEpoch, acceptedVersion)
  if known == '' or known == queue.epoch then
    enrol(queue, node, leaseMillis)
  else
    hold(queue, holdMillis)
  end
  if not isHeld(queue) then
    trimFlushed(queue)
  end
  return statusOf(queue) .. countDeadWrites(queue) .. '\n' .. table.concat(redis.call('ZRANGE', queue.keepers, 0, -1), '\n')
end

-- Takes lines "subject \t version". Replies a letter for each: "F" if that write or a later one is
-- flushed, "L" if it is the latest of its subject, and "S" if a later one is pending.
function actions.check(queue, _, lines)
  local subjects, versions, answers = {}, {}, {}
  for subject, version in string.gmatch(lines, '([^\t]*)\t(%d+)\n') do
    local i = #subjects + 1
    subjects[i], versions[i] = subject, tonumber(version)
  end
  eachPending(queue, subjects, function(i, write)
    answers[i] = versionOf(write) == versions[i] and 'L'
        or (not write or scoreOf(queue.flushed, subjects[i]) >= versions[i]) and 'F' or 'S'
  end)
  return table.concat(answers)
end

-- Drops the pending writes that may be older than a flushed one which a node has forgotten: those
-- that it saw leave the queue, and those that were queued again without knowing of that one.
local function dropOutdated(queue, forgotten, flushedUpTo)
  local dropped = false
  for _, subject in ipairs(redis.call('ZRANGE', queue.ages, '-inf', '(' .. whole(forgotten), 'BYSCORE')) do
    local version, latestUpTo = pendingVersion(queue, subject), scoreOf(queue.flushed, '\t' .. subject)
    if version > 0 and math.max(version, latestUpTo) < forgotten and (latestUpTo >= version or version <= flushedUpTo) then
      drop(queue, subject)
      dropped = true
    end
  end
  return dropped
end

-- The first step of recovery: what a node knew of the queue as a whole before the loss.
function actions.recall(queue, _, holdMillis, noticeSubject, lastVersion, forgotten, flushedUpTo, dead, keepers)
  hold(queue, holdMillis)
  raise(queue, 'version', lastVersion)
  raise(queue, 'r1:forgotten', forgotten)
  if countDeadWrites(queue) < tonumber(dead) then
    notice(queue, noticeSubject, LETTERS)
  end
  for node in string.gmatch(keepers, '[^\n]+') do
    if (redis.call('ZSCORE', queue.keepers, node) or 'inf') == 'inf' then
      notice(queue, node, MISSING)
    end
  end
  if dropOutdated(queue, tonumber(forgotten), tonumber(flushedUpTo)) then
    notice(queue, noticeSubject, UNORDERED)
    retire({}) -- Reads may have cached the dropped writes.
  end
  return '+'
end

-- Queues a write again under its own version, unless its subject has one as late. Replies "Q" if it
-- did, "P" or "F" if such a write is pending or flushed, and "U" if that cannot be known any more.
-- The request's keys are the entry's.
function actions.requeue(queue, _, holdMillis, noticeSubject, subject, version, latestUpTo, body)
  hold(queue, holdMillis)
  local pending = pendingVersion(queue, subject)
  if pending >= tonumber(version) then
    return 'P'
  elseif scoreOf(queue.flushed, subject) >= tonumber(version) then
    return 'F'
  elseif pending == 0 and stateOf(queue, 'r1:forgotten') > tonumber(latestUpTo) then
    notice(queue, noticeSubject, UNORDERED)
    return 'U'
  end
  store(queue, {subject}, {version}, {body})
  redis.call('ZADD', queue.flushed, 'GT', latestUpTo, '\t' .. subject, whole(now * 1000), '\t\t' .. subject)
  invalidate(queue.k, subject)
  return 'Q'
end

-- Tells that a write was flushed, which voids earlier ones of its subject. Replies "+", or "O" if
-- one of those was queued again and has been flushed over it. The request's keys are the entry's.
function actions.flushed(queue, _, holdMillis, noticeSubject, subject, version)
  hold(queue, holdMillis)
  local pending, flushed = pendingVersion(queue, subject), scoreOf(queue.flushed, subject)
  redis.call('ZADD', queue.flushed, 'GT', version, subject)
  if pending > 0 and pending < tonumber(version) then
    drop(queue, subject)
    redis.call('ZREM', queue.flushed, '\t\t' .. subject)
    invalidate(queue.k, subject)
  elseif pending == 0 and flushed > 0 and flushed < tonumber(version)
      and scoreOf(queue.flushed, '\t\t' .. subject) > tonumber(version) then
    notice(queue, noticeSubject, 'Redis lost part of the queue, and an earlier write was flushed over that of ' .. subject)
    return 'O'
  end
  return '+'
end

local queue

return serve(function(common, k, a, argCount)
  queue = queue or openQueue(common)
  queue.k = k
  if ARGV[a + 1] ~= 'look' and ARGV[a + 2] ~= queue.epoch then
    return '?'
  end
  return actions[ARGV[a + 1]](queue, unpack(ARGV, a + 2, a + argCount))
end)
