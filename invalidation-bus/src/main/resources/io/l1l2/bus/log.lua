-- The change log and the calling convention. Every script starts with this fragment, and works on
-- one shard.
--
-- KEYS: the shard's head, its log, then the keys of each item.
-- ARGV: "<nonce> <node name>", shard count of the namespace, log length, the positions that the
--       caller knows, a table of the items, then their arguments. The table has two bytes for each
--       item: its key count and its argument count. An item is a request or, with 128 added to its
--       key count, what the requests after it have in common.
-- Reply: how much foreign data was met, the time, the shard's state, how many nodes got its
--        hints, and one string per request served.
--
-- A log is a list of records "<header>\n<subject>\n<subject>...", and the head is the last header:
-- "<log id> <sequence> <mark> <generation> <previous mark>". Its first three words are a position.
-- The last line, "r::1 <time> <node name>", is its author. To nodes of 0.1.0 that is a refresh in
-- a cache which they do not have. Hints go to the channel that has the log's name.

local TOKEN = '%x%x%x%x%x%x%x%x%x%x%x%x%x%x%x%x'
local HEADER = '^((%d%d?%d?%-' .. TOKEN .. ') (%d+) ' .. TOKEN .. ') (' .. TOKEN .. ') ' .. TOKEN .. '$'
local RECORD_BYTES = 1024
local REPLY_BYTES = 2097152
local TRIM_EVERY = 16
local RETIREMENT_MEMORY = 1024

-- Globals are slow to reach from a script.
local KEYS, ARGV, redis, string, tonumber, type, unpack = KEYS, ARGV, redis, string, tonumber, type, unpack
local HEAD_KEY, LOG_KEY = KEYS[1], KEYS[2]

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local foreign, audience = 0, 0
local shard = {position = '', appended = ''}
local seed, minted = nil, 0
local subjects, subjectBytes = {}, 0

-- A token that no other run of any script can produce, even a second run with the same nonce.
local function mint()
  seed = seed or string.sub(redis.sha1hex(ARGV[1] .. time[1] .. time[2] .. shard.position), 1, 12)
  minted = minted + 1
  return string.format('%s%04x', seed, minted)
end

-- Runs a command on a key. A key of another type is not ours: it is counted and deleted.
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

local function append(text)
  local previous = shard.seq == 0 and '0000000000000000' or string.sub(shard.position, -16)
  shard.seq = shard.seq + 1
  shard.position = string.format('%s %d %s', shard.id, shard.seq, mint())
  local header = shard.position .. ' ' .. shard.generation .. ' ' .. previous
  local record = header .. '\n' .. text .. string.format('\nr::1 %d', now) .. string.match(ARGV[1], ' .*')
  shard.hadNoLog = inspect('RPUSH', LOG_KEY, record) == 1 or shard.hadNoLog
  redis.call('SET', HEAD_KEY, header)
  if shard.seq % TRIM_EVERY == 0 then
    redis.call('LTRIM', LOG_KEY, '-' .. ARGV[3], '-1')
  end
  -- Without the channel right the hint fails, and the heartbeat delivers the change.
  audience = tonumber(redis.pcall('SPUBLISH', LOG_KEY, record)) or 0
  shard.appended = shard.appended .. '\0' .. record
end

local function appendSubjects()
  append(table.concat(subjects, '\n'))
  subjects, subjectBytes = {}, 0
end

-- Logs that a subject changed. Subjects of one run share records.
local function changed(subject)
  subjects[#subjects + 1], subjectBytes = subject, subjectBytes + #subject + 1
  if subjectBytes >= RECORD_BYTES then
    appendSubjects()
  end
end

-- Tells subscribers about a subject without logging anything.
local function notify(subject)
  redis.pcall('SPUBLISH', LOG_KEY, '~' .. subject)
end

-- Replaces the shard's generation, which voids everything stored under it.
local function retire(lostMarks)
  shard.generation = mint()
  append('!' .. table.concat(lostMarks, ' '))
  shard.hadNoLog = false
end

-- Whether a retirement has already answered for every one of these marks.
local function retired(lostMarks)
  local named = ''
  for _, record in ipairs(inspect('LRANGE', LOG_KEY, -RETIREMENT_MEMORY, -1)) do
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
local function recordAt(seq)
  return inspect('LINDEX', LOG_KEY, string.format('%d', seq - shard.seq - 1))
end

-- The marks of those positions that this log never had. A trimmed position is not lost, but
-- an evicted log can vouch for none.
local function findLost(positions)
  local marks = {}
  for position, id, seq, mark in string.gmatch(positions, '(([^ ,]+) (%d+) (%x+))') do
    local lost = id ~= shard.id or tonumber(seq) > shard.seq
    if not lost and position ~= shard.position then
      local record = recordAt(seq)
      lost = record and string.sub(record, 1, #position) ~= position
      lost = lost or (not record and not recordAt(shard.seq))
    end
    if lost then
      marks[#marks + 1] = mark
    end
  end
  return marks
end

-- Reads the head. If Redis has lost history that the caller knew, the shard is retired before any
-- request looks at it.
local function open()
  local head = inspect('GET', HEAD_KEY)
  local position, id, seq, generation = string.match(head or '', HEADER)
  local fresh = not position or #seq > 15
  if fresh then
    foreign = foreign + (head and 1 or 0)
    redis.call('DEL', LOG_KEY)
    shard.id, shard.seq = ARGV[2] .. '-' .. mint(), 0
  else
    shard.position, shard.id, shard.seq, shard.generation = position, id, tonumber(seq), generation
    if position == ARGV[4] then
      return
    end
  end
  local lostMarks = findLost(ARGV[4])
  shard.lost = #lostMarks > 0
  if fresh or (shard.lost and not retired(lostMarks)) then
    retire(lostMarks)
  end
end

-- Calls handle(common, k, a, argCount) for each request, whose keys are KEYS[k + 1 ...] and whose
-- arguments are ARGV[a + 1 ...]. Common is the list of the common arguments, with the common keys
-- as its field "keys"; handlers may keep in it what they derive from them. Once the reply is large
-- it stops, and the caller sends the rest again. Then it calls finish, if given, for the work that
-- the handler has put off.
local function serve(handle, finish)
  open()
  local reply, n, bytes = {0, now, '', 0}, 4, 0
  local items, byte = ARGV[5], string.byte
  local k, a, common = 2, 5, nil
  for at = 1, #items, 2 do
    local keyCount, argCount = byte(items, at, at + 1)
    if keyCount >= 128 then
      keyCount = keyCount - 128
      common = {keys = {unpack(KEYS, k + 1, k + keyCount)}, unpack(ARGV, a + 1, a + argCount)}
    else
      local result = handle(common, k, a, argCount)
      n, bytes = n + 1, bytes + #result
      reply[n] = result
      if bytes >= REPLY_BYTES then
        break
      end
    end
    k, a = k + keyCount, a + argCount
  end
  if finish then
    finish()
  end
  if subjectBytes > 0 then
    appendSubjects()
  end
  if shard.hadNoLog then
    retire({}) -- The log was evicted, and from now on that would look like a trim.
  end
  reply[1], reply[3] = foreign, (shard.lost and '!' or '+') .. shard.position .. shard.appended
  reply[4] = audience
  return reply
end
