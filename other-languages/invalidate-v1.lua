#!lua flags=allow-oom
-- l1l2 invalidate-v1
-- Invalidates a key, a cache or a tag of l1l2, as docs/fleet.md describes. Arguments:
--   <namespace> <your name> key <cache> <key> [<source version>]
--   <namespace> <your name> cache <cache>
--   <namespace> <your name> tag <tag>
-- Made by scripts/assemble-lua from commented sources. Do not edit. Licence: Apache-2.0.
local function inShard(KEYS, ARGV)
local TOKEN = '%x%x%x%x%x%x%x%x%x%x%x%x%x%x%x%x'
local HEADER = '^((%d%d?%d?%-' .. TOKEN .. ') (%d+) ' .. TOKEN .. ') (' .. TOKEN .. ') ' .. TOKEN .. '$'
local RECORD_BYTES = 1024
local REPLY_BYTES = 2097152
local TRIM_EVERY = 16
local RETIREMENT_MEMORY = 1024
local KEYS, ARGV, redis, string, tonumber, type, unpack = KEYS, ARGV, redis, string, tonumber, type, unpack
local HEAD_KEY, LOG_KEY = KEYS[1], KEYS[2]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local foreign, audience = 0, 0
local shard = {position = '', appended = ''}
local seed, minted = nil, 0
local subjects, subjectBytes = {}, 0
local function mint()
  seed = seed or string.sub(redis.sha1hex(ARGV[1] .. time[1] .. time[2] .. shard.position), 1, 12)
  minted = minted + 1
  return string.format('%s%04x', seed, minted)
end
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
  audience = tonumber(redis.pcall('SPUBLISH', LOG_KEY, record)) or 0
  shard.appended = shard.appended .. '\0' .. record
end
local function appendSubjects()
  append(table.concat(subjects, '\n'))
  subjects, subjectBytes = {}, 0
end
local function changed(subject)
  subjects[#subjects + 1], subjectBytes = subject, subjectBytes + #subject + 1
  if subjectBytes >= RECORD_BYTES then
    appendSubjects()
  end
end
local function notify(subject)
  redis.pcall('SPUBLISH', LOG_KEY, '~' .. subject)
end
local function retire(lostMarks)
  shard.generation = mint()
  append('!' .. table.concat(lostMarks, ' '))
  shard.hadNoLog = false
end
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
local function recordAt(seq)
  return inspect('LINDEX', LOG_KEY, string.format('%d', seq - shard.seq - 1))
end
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
local GENERATION_SLACK = 1000
local VALUE = '^V(%w+) (%d+) ()([^:]*:)'
local CLAIM = '%f[%w_]([%w_]+) (%d%d%d%d%d%d%d%d%d%d%d%d%d%x*:?w?)\n'
local VALUE_META = 13
local UNDERSCORE = 95
local CROWD = 5
local function digits(millis)
  return string.format('%013d', millis)
end
local function expiryOf(text)
  return tonumber(string.sub(text, 1, 13)) or 0
end
local function tokenOf(text)
  return string.sub(text, 14, 29)
end
local function isUnder(label, generations)
  return generations and string.sub(label, 30, 29 + #generations.tokens) == generations.tokens
end
local knownGenerations = {}
local function forgetGenerations()
  knownGenerations = {}
end
local function generationsOf(common, untilMillis)
  local known = knownGenerations[common]
  if known and known.expiry >= (untilMillis or 0) then
    return known
  end
  local tokens, expiry, youngest = '', math.huge, 0
  for _, key in ipairs(common.keys) do
    local record = inspect('GET', key)
    record = record and #record == 58 and not string.find(record, '%X')
        and tokenOf(record) == shard.generation and record
    if untilMillis and (not record or expiryOf(record) < untilMillis) then
      local held = digits(untilMillis + GENERATION_SLACK)
      record = held .. (record and string.sub(record, 14) or shard.generation .. mint() .. digits(now))
      redis.call('SET', key, record, 'PXAT', held)
    elseif not record then
      return false
    end
    tokens, expiry = tokens .. string.sub(record, 30, 45), math.min(expiry, expiryOf(record))
    youngest = math.max(youngest, math.min(tonumber(string.sub(record, 46)) or now, now))
  end
  known = {tokens = tokens .. ':', expiry = expiry, youngest = digits(youngest)}
  knownGenerations[common] = known
  return known
end
local function valuesIn(entry)
  local values, at = {}, 1
  while at <= #entry do
    local schema, length, labelAt, label = string.match(entry, VALUE, at)
    local last = schema and labelAt + length - 1
    if not schema or last > #entry then
      foreign = foreign + 1
      break
    end
    if values[schema] == nil then
      values[schema] = expiryOf(label) > now and {label = label, first = at, bodyAt = labelAt + #label, last = last}
    end
    at = last + 1
  end
  return values
end
local readAhead = {}
local function readClaimsAhead()
  local items = ARGV[5]
  if #items < 2 * CROWD then
    return false
  end
  local keys, count, k, byte = {}, 0, 2, string.byte
  for at = 1, #items, 2 do
    local keyCount = byte(items, at)
    if keyCount == 2 then
      count = count + 1
      keys[count] = KEYS[k + 2]
    end
    k = k + keyCount % 128
  end
  for i, text in ipairs(count > 0 and redis.call('MGET', unpack(keys)) or {}) do
    readAhead[keys[i]] = text
  end
  return true
end
local function claimsAt(key)
  local text, claims = readAhead[key], {}
  if text == nil then
    text = inspect('GET', key)
  end
  if text then
    local unread = #text
    for name, claim in string.gmatch(text, CLAIM) do
      claims[name] = expiryOf(claim) > now and claim or nil
      unread = unread - #name - #claim - 2
    end
    foreign = foreign + (unread > 0 and 1 or 0)
  end
  return claims, text
end
local function saveClaims(key, claims)
  readAhead[key] = nil
  local text, longest = '', nil
  for name, claim in next, claims do
    text = text .. name .. ' ' .. claim .. '\n'
    longest = longest and expiryOf(longest) > expiryOf(claim) and longest or claim
  end
  if longest then
    redis.call('SET', key, text, 'PXAT', string.sub(longest, 1, 13))
  else
    redis.call('DEL', key)
  end
end
local function setbackOf(leaseName)
  return 'x' .. string.sub(leaseName, 2)
end
local function floorIn(claims)
  return claims._floor and string.sub(claims._floor, 14)
end
local function isBeingWritten(claims)
  for name in next, claims do
    if string.sub(name, 1, 2) == '_w' then
      return true
    end
  end
  return false
end
local function isOutdated(claims, version)
  return version and claims._floor and version < floorIn(claims)
end
local function guard(claims, lagMillis, version, floorMillis)
  if lagMillis ~= '0' then
    claims._lag = digits(now + lagMillis) .. digits(now)
  end
  if version and not isOutdated(claims, version) then
    claims._floor = digits(now + floorMillis) .. version
  end
end
local function erase(key)
  if inspect('STRLEN', key) > 0 then
    redis.call('DEL', key)
  end
end
local function revoke(claims, subject)
  for name in next, claims do
    if string.byte(name) ~= UNDERSCORE then
      claims[name] = nil
    end
  end
  changed(subject)
end
local function invalidate(k, subject)
  local claims, exist = claimsAt(KEYS[k + 2])
  erase(KEYS[k + 1])
  revoke(claims, subject)
  if exist then
    saveClaims(KEYS[k + 2], claims)
  end
end
local function grant(common, key, claims, name, millis, sharedToken)
  common.leaseEnd = common.leaseEnd or now + millis
  common.leaseExpiry = common.leaseExpiry or digits(common.leaseEnd)
  local generations = generationsOf(common, common.leaseEnd)
  local lease = (sharedToken or mint()) .. generations.tokens
  claims[name] = common.leaseExpiry .. lease
  saveClaims(key, claims)
  local invalidatedAt = generations.youngest
  if claims._lag then
    local lag = tonumber(string.sub(claims._lag, 14)) or now
    invalidatedAt = digits(math.min(math.max(lag, tonumber(invalidatedAt)), now))
  end
  return 'L' .. invalidatedAt .. lease .. (floorIn(claims) or '')
end
local function isAwaited(lease)
  return string.sub(lease, -1) == 'w'
end
local function wake(lease, subject)
  if isAwaited(lease) then
    notify(subject)
  end
end
local ENTRY = 101
local crowded = readClaimsAhead()
local doomed = {}
local function invalidateAndClaim(common, k, a, argCount)
  local key = KEYS[k + 2]
  local lagMillis, floorMillis, role, leaseName, leaseMillis = unpack(common)
  local subject, version, writer, detail = unpack(ARGV, a + 1, a + argCount)
  local claims = claimsAt(key)
  local mayStore = role == 'b'
  version = version ~= '' and version
  if role == 'p' and isOutdated(claims, version) then
    return '+'
  elseif role == 'e' then
    local lease = claims[leaseName]
    mayStore = lease and tokenOf(lease) == detail and isUnder(lease, generationsOf(common))
    claims['_w' .. writer] = nil
  end
  mayStore = mayStore and not isOutdated(claims, version) and not isBeingWritten(claims)
  erase(KEYS[k + 1])
  revoke(claims, subject)
  guard(claims, lagMillis, version, floorMillis)
  if role == 'b' then
    claims['_w' .. writer] = digits(now + detail) .. writer
  end
  if mayStore then
    return grant(common, key, claims, leaseName, leaseMillis)
  end
  saveClaims(key, claims)
  return '+'
end
return serve(function(common, k, a, argCount)
  local subject = ARGV[a + 1]
  if argCount > 1 then
    return invalidateAndClaim(common, k, a, argCount)
  elseif string.byte(subject) == ENTRY then
    if crowded and readAhead[KEYS[k + 2]] == false then
      doomed[#doomed + 1] = KEYS[k + 1]
      changed(subject)
    else
      invalidate(k, subject)
    end
    return '+'
  elseif subject == '*' then
    retire({})
  else
    redis.call('DEL', KEYS[k + 1])
    changed(subject)
  end
  forgetGenerations()
  return '+'
end, function()
  if #doomed > 0 then
    redis.call('DEL', unpack(doomed))
  end
end)
end
local MAX_BYTES = 1024
local MAX_NAME_LENGTH = 200
local HASH_TAGS = {
  460, 16, 461, 17, 201, 177, 200, 176, 131, 247, 130, 246, 50, 426, 51, 427, 113, 265, 112, 264,
  72, 218, 73, 219, 3, 34, 2, 35, 223, 49, 222, 48, 274, 102, 275, 103, 209, 63, 208, 62, 25, 453,
  24, 452, 58, 232, 59, 233, 346, 471, 347, 470, 166, 210, 167, 211, 256, 120, 257, 121, 437, 41,
  436, 40, 278, 12, 279, 13, 205, 173, 204, 172, 29, 243, 28, 242, 54, 422, 55, 423, 117, 261, 116,
  260, 76, 400, 77, 401, 7, 30, 6, 31, 227, 151, 226, 150, 270, 106, 271, 107, 411, 67, 410, 66, 21,
  457, 20, 456, 140, 236, 141, 237, 342, 269, 343, 268, 162, 214, 163, 215, 252, 38, 253, 39, 433,
  45, 432, 44, 14, 462, 15, 463, 69, 203, 68, 202, 245, 133, 244, 132, 238, 52, 239, 53, 267, 111,
  266, 110, 406, 70, 407, 71, 36, 1, 37, 0, 157, 221, 156, 220, 100, 276, 101, 277, 61, 417, 60,
  416, 451, 27, 450, 26, 230, 146, 231, 147, 473, 119, 472, 118, 212, 78, 213, 79, 122, 9, 123, 8,
  43, 229, 42, 228, 10, 466, 11, 467, 171, 207, 170, 206, 241, 137, 240, 136, 420, 56, 421, 57, 263,
  115, 262, 114, 402, 74, 403, 75, 32, 5, 33, 4, 153, 225, 152, 224, 18, 272, 19, 273, 65, 413, 64,
  412, 249, 23, 248, 22, 234, 142, 235, 143, 477, 340, 476, 341, 216, 160, 217, 161, 126, 250, 127,
  251, 47, 431, 46, 430
}
local SMALLEST = {0x80, 0x800, 0x10000}
local function refuse(format, ...)
  error({err = 'ERR l1l2: ' .. string.format(format, ...)})
end
local function unitsOf(what, text)
  local units, at = {}, 1
  while at <= #text do
    local point = string.byte(text, at)
    if point >= 0x80 then
      local more = point >= 0xF0 and 3 or point >= 0xE0 and 2 or 1
      local valid = point >= 0xC0 and point < 0xF8
      point = point % 2 ^ (6 - more)
      for _ = 1, more do
        at = at + 1
        local byte = string.byte(text, at) or 0
        valid = valid and byte >= 0x80 and byte < 0xC0
        point = point * 64 + byte % 64
      end
      if not valid or point < SMALLEST[more] or point > 0x10FFFF or (point >= 0xD800 and point < 0xE000) then
        refuse('the %s is not UTF-8', what)
      end
    end
    if point >= 0x10000 then
      units[#units + 1] = 0xD800 + math.floor((point - 0x10000) / 1024)
      point = 0xDC00 + point % 1024
    end
    units[#units + 1] = point
    at = at + 1
  end
  return units
end
local function percent(character)
  return string.format('%%%02X', string.byte(character))
end
local function escape(what, text)
  if #text <= MAX_BYTES then
    unitsOf(what, text)
    text = string.gsub(text, '[%z\1-\31\127%%]', percent)
    text = string.gsub(text, '\194([\128-\159])', percent)
  end
  if #text > MAX_BYTES then
    refuse('the %s exceeds the limit of %d bytes', what, MAX_BYTES)
  end
  return text
end
local function checkName(what, name)
  if #name > MAX_BYTES or #unitsOf(what, name) > MAX_NAME_LENGTH or not string.find(name, '%S') then
    refuse('the %s must have 1 to %d characters and not be blank', what, MAX_NAME_LENGTH)
  end
end
local function escapeName(what, name)
  checkName(what, name)
  return (string.gsub(escape(what, name), '[:{}]', percent))
end
local function shardOf(subject, shards)
  local hash = 0
  for _, unit in ipairs(unitsOf('key', subject)) do
    hash = (hash * 31 + unit) % 2 ^ 32
  end
  local product = (hash * 0x9E37 % 2 ^ 16 * 2 ^ 16 + hash * 0x79B9) % 2 ^ 32
  return math.floor(product * shards / 2 ^ 32)
end
local function sortable(version)
  local minus, digits = string.match(version, '^(%-?)(%d+)$')
  if digits and #digits <= 19 then
    local sign = minus == '' and 1 or -1
    local low = 6854775808 + sign * tonumber(string.sub(digits, -10))
    local high = 922337203 + sign * (tonumber(string.sub(digits, 1, -11)) or 0) + math.floor(low / 1e10)
    low = low % 1e10
    if high >= 0 and (high < 1844674407 or (high == 1844674407 and low <= 3709551615)) then
      return string.format('%010d%010d', high, low)
    end
  end
  refuse('the source version must be a whole number that fits 64 bits')
end
local USAGE = 'give <namespace> <your name>, then key <cache> <key> [<source version>], cache <cache> or tag <tag>'
local LAG_MILLIS, FLOOR_MILLIS = '300000', '600000'
local DEFAULT_LOG_LENGTH = 32768
local TRIM_EVERY = 16
local kind = ARGV[3]
local subject, version
if kind == 'key' and (#ARGV == 5 or #ARGV == 6) then
  subject = 'e:' .. escapeName('cache name', ARGV[4]) .. ':' .. escape('key', ARGV[5])
  version = ARGV[6] and sortable(ARGV[6]) or ''
elseif kind == 'cache' and #ARGV == 4 then
  subject = 'g:' .. escapeName('cache name', ARGV[4])
elseif kind == 'tag' and #ARGV == 4 then
  subject = 't:' .. escape('tag', ARGV[4])
else
  refuse('%s', USAGE)
end
local namespace = escapeName('namespace', ARGV[1])
checkName('name of the caller', ARGV[2])
local caller = escape('name of the caller', ARGV[2])
local start, before, after = 'l1l2:1:' .. namespace .. ':{', '', ''
local function keyIn(shard, rest)
  return before .. start .. HASH_TAGS[shard + 1] .. '}:' .. rest .. after
end
local function shardOfHead(key)
  local from, to = string.find(key, start, 1, true)
  local tag, rest = string.match(string.sub(key, (to or #key) + 1), '^(%d+)}:head(.*)$')
  for number, known in ipairs(HASH_TAGS) do
    if tag == tostring(known) then
      before, after = string.sub(key, 1, from - 1), rest
      return number - 1
    end
  end
  refuse('give no key, or start with the key %s', keyIn(0, 'head'))
end
local function reaches(shard, key)
  return not redis.pcall('MGET', keyIn(shard, 'head'), key).err
end
local function checkRights(shard)
  local head = keyIn(shard, 'head')
  if not (redis.acl_check_cmd('MGET', head) and redis.acl_check_cmd('SPUBLISH', keyIn(shard, 'log'), '')) then
    refuse("this user lacks the rights that a node of namespace '%s' has", namespace)
  end
end
local function headOf(shard)
  local head = redis.call('MGET', keyIn(shard, 'head'))[1]
  local shards, seq = string.match(head or '', '^(%d%d?%d?)%-%x+ (%d+) ')
  if not shards then
    refuse("there is no namespace '%s' in this database: no node has made %s", namespace, keyIn(shard, 'head'))
  end
  return tonumber(shards), tonumber(seq)
end
local function rangeIn(shards)
  if kind == 'key' then
    return shardOf(subject, shards), shardOf(subject, shards)
  end
  return 0, shards - 1
end
local declaredName = string.gsub(subject, '}', '%%7D')
local function addKeys(keys, shard, name)
  keys[#keys + 1] = keyIn(shard, name)
  if kind == 'key' then
    keys[#keys + 1] = keyIn(shard, 'c' .. string.sub(name, 2))
  end
  return keys
end
local function keysOf(shard)
  return addKeys({keyIn(shard, 'head'), keyIn(shard, 'log')}, shard, declaredName)
end
local function logLengthOf(shard, shards, seq)
  local oldest = redis.pcall('LINDEX', keyIn(shard, 'log'), 0)
  local oldestSeq = type(oldest) == 'string' and tonumber(string.match(oldest, '^%S+ (%d+) ')) or seq
  return string.format('%d', math.max(DEFAULT_LOG_LENGTH / shards, seq - oldestSeq + 2 - TRIM_EVERY))
end
local function invalidateIn(shard)
  local shards, seq = headOf(shard)
  local keys, requests = keysOf(shard), 1
  if declaredName ~= subject and reaches(shard, keyIn(shard, subject)) then
    keys, requests = addKeys(keys, shard, subject), 2
  end
  local items = string.char(128, 2) .. string.rep(kind == 'key' and '\2\2' or '\1\1', requests)
  local nonce = redis.sha1hex(subject) .. ' ' .. caller
  local args = {nonce, tostring(shards), logLengthOf(shard, shards, seq), '', items, LAG_MILLIS, FLOOR_MILLIS}
  for _ = 1, requests do
    args[#args + 1] = subject
    args[#args + 1] = version
  end
  inShard(keys, args)
end
if #KEYS == 0 then
  checkRights(0)
  if not reaches(0, keyIn(1, 'head')) then
    refuse('this Redis is clustered, so call in steps, and start with the key %s', keyIn(0, 'head'))
  end
  local first, last = rangeIn(headOf(0))
  for shard = first, last do
    invalidateIn(shard)
  end
  return redis.status_reply('OK')
end
local shard = shardOfHead(KEYS[1])
checkRights(shard)
local first, last = rangeIn(headOf(shard))
if shard == 0 and #KEYS == 1 then
  return keysOf(first)
elseif shard < first or shard > last or table.concat(KEYS, '\n') ~= table.concat(keysOf(shard), '\n') then
  refuse('these are not the keys of the last reply; start with the key %s', keyIn(0, 'head'))
end
invalidateIn(shard)
return shard < last and keysOf(shard + 1) or {}
