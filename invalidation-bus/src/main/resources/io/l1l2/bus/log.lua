-- The change log and the calling convention. Every script starts with this fragment.
--
-- KEYS: the log of each shard involved, then the keys of each request.
-- ARGV: nonce, shard count of the namespace, log length, number of shards involved, the positions
--       that the caller knows in each, a table of the requests, then their arguments. The table has
--       three bytes for each: its shard's index among KEYS, its key count, its argument count.
-- Reply: how much foreign data was met, the state of each shard, one string per request served.
--
-- A log is a list of records "<log id> <sequence> <mark> <generation>\n<subject>\n<subject>...".
-- Its first three words are a position. Hints go to the channel that has the log's name.

local TOKEN = '%x%x%x%x%x%x%x%x%x%x%x%x%x%x%x%x'
local POSITION = '(%d+%-' .. TOKEN .. ') (%d+) (' .. TOKEN .. ')'
local RECORD = '^(' .. POSITION .. ') (' .. TOKEN .. ')'
local RECORD_BYTES = 1024
local REPLY_BYTES = 2097152
local TRIM_EVERY = 16
local RETIREMENT_MEMORY = 64

-- Globals are slow to reach from a script.
local KEYS, ARGV, redis, string, tonumber, type = KEYS, ARGV, redis, string, tonumber, type

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local minted = 0
local foreign = 0

-- A token that no other run of any script can produce, even a second run with the same nonce.
local function mint(shard)
  minted = minted + 1
  return string.sub(redis.sha1hex(ARGV[1] .. time[1] .. time[2] .. shard.position .. string.format('%d', minted)), 1, 16)
end

-- Runs a command that reads a key. A key of another type is not ours: it is counted and deleted.
local function inspect(command, key, ...)
  local result = redis.pcall(command, key, ...)
  if type(result) == 'table' and result.err then
    if not string.find(result.err, 'WRONGTYPE', 1, true) then
      error(result)
    end
    foreign = foreign + 1
    redis.call('DEL', key)
    return redis.call(command, key, ...)
  end
  return result
end

-- The sequence number of the shard's head.
local function headSeq(shard)
  if not shard.id then
    local id, seq = string.match(shard.position, '^(%S+) (%d+)')
    shard.id, shard.seq = id, tonumber(seq)
  end
  return shard.seq
end

local function append(shard, subjects)
  shard.seq = headSeq(shard) + 1
  shard.position = string.format('%s %d %s', shard.id, shard.seq, mint(shard))
  local record = shard.position .. ' ' .. shard.generation .. '\n' .. subjects
  redis.call('RPUSH', shard.key, record)
  if shard.seq % TRIM_EVERY == 0 then
    redis.call('LTRIM', shard.key, '-' .. ARGV[3], '-1')
  end
  -- Without the channel right the hint fails, and the heartbeat delivers the change.
  redis.pcall('SPUBLISH', shard.key, record)
  shard.appended = shard.appended .. '\0' .. record
end

-- Logs that a subject changed. Subjects of one run share records.
local function changed(shard, subject)
  local subjects = shard.subjects and shard.subjects .. '\n' .. subject or subject
  if #subjects >= RECORD_BYTES then
    append(shard, subjects)
    subjects = nil
  end
  shard.subjects = subjects
end

-- Tells subscribers about a subject without logging anything.
local function notify(shard, subject)
  redis.pcall('SPUBLISH', shard.key, '~' .. subject)
end

-- Replaces the shard's generation, which voids everything stored under it.
local function retire(shard, lostMarks)
  shard.generation = mint(shard)
  append(shard, '!' .. table.concat(lostMarks, ' '))
end

-- Whether a retirement has already answered for every one of these marks.
local function retired(shard, lostMarks)
  local named = ''
  for _, record in ipairs(redis.call('LRANGE', shard.key, -RETIREMENT_MEMORY, -1)) do
    named = named .. (string.match(record, '^[^\n]*\n(!.*)') or '')
  end
  for _, mark in ipairs(lostMarks) do
    if not string.find(named, mark, 1, true) then
      return false
    end
  end
  return true
end

-- The record with this sequence number, or false if it was trimmed.
local function recordAt(shard, seq)
  return redis.call('LINDEX', shard.key, string.format('%d', seq - shard.seq - 1))
end

-- The marks of those positions that this log never had. A trimmed position is not lost.
local function findLost(shard, positions)
  local marks = {}
  for position, id, seq, mark in string.gmatch(positions, '(([^ ,]+) (%d+) (%x+))') do
    local lost = id ~= shard.id or tonumber(seq) > shard.seq
    if not lost and position ~= shard.position then
      local record = recordAt(shard, seq)
      lost = record and string.sub(record, 1, #position) ~= position
    end
    if lost then
      marks[#marks + 1] = mark
    end
  end
  return marks
end

-- Reads a shard's head. If Redis has lost history that the caller knew, the shard is retired
-- before any request looks at it.
local function open(key, positions)
  local head = inspect('LINDEX', key, '-1')
  local length = #positions
  if head and length > 0 and string.byte(head, length + 18) == 10 and string.sub(head, 1, length) == positions then
    -- The usual case: the caller knows the head, and few requests need it taken apart.
    return {key = key, position = positions, generation = string.sub(head, length + 2, length + 17), appended = ''}
  end
  local position, id, seq, _, generation = string.match(head or '', RECORD)
  local shard = {key = key, position = position, id = id, seq = tonumber(seq), generation = generation, appended = ''}
  local fresh = not position or #id > 20 or #seq > 15
  if fresh then
    if head then
      foreign = foreign + 1
      redis.call('DEL', key)
    end
    shard.seq, shard.position = 0, ''
    shard.id = ARGV[2] .. '-' .. mint(shard)
  end
  local lostMarks = findLost(shard, positions)
  shard.lost = #lostMarks > 0
  if fresh or (shard.lost and not retired(shard, lostMarks)) then
    retire(shard, lostMarks)
  end
  return shard
end

-- Calls handle(shard, k, keyCount, a, argCount) for each request, whose keys are KEYS[k + 1 ...]
-- and whose arguments are ARGV[a + 1 ...]. Once the reply is large it stops, and the caller sends
-- the rest again.
local function serve(handle)
  local count = tonumber(ARGV[4])
  local shards, reply = {}, {0}
  for i = 1, count do
    shards[i] = open(KEYS[i], ARGV[4 + i])
    reply[i + 1] = ''
  end
  local k, a, n, bytes = count, 5 + count, count + 1, 0
  local requests, byte = ARGV[a], string.byte
  for at = 1, #requests, 3 do
    local index, keyCount, argCount = byte(requests, at, at + 2)
    local result = handle(shards[index + 1], k, keyCount, a, argCount)
    k, a, n, bytes = k + keyCount, a + argCount, n + 1, bytes + #result
    reply[n] = result
    if bytes >= REPLY_BYTES then
      break
    end
  end
  for i = 1, count do
    local shard = shards[i]
    if shard.subjects then
      append(shard, shard.subjects)
    end
    reply[i + 1] = (shard.lost and '!' or '+') .. shard.position .. shard.appended
  end
  reply[1] = foreign
  return reply
end
