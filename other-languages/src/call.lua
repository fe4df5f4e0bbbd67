-- Reads the caller's arguments, and runs the nodes' own invalidate script in each shard concerned.
-- scripts/assemble-lua puts that script in front of this one, as inShard(KEYS, ARGV).

local USAGE = 'give <namespace> <your name>, then key <cache> <key> [<source version>], cache <cache> or tag <tag>'
-- What a node assumes for a cache that it has not defined: the longest sourceLag, and its ttl.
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

-- A NameMapper may have put text around the names of the keys. The caller's first key shows it.
local start, before, after = 'l1l2:1:' .. namespace .. ':{', '', ''

local function keyIn(shard, rest)
  return before .. start .. HASH_TAGS[shard + 1] .. '}:' .. rest .. after
end

-- The shard whose head this key is.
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

-- Whether this run can reach a key as well as a shard's head. It cannot if their slots differ.
local function reaches(shard, key)
  return not redis.pcall('MGET', keyIn(shard, 'head'), key).err
end

local function checkRights(shard)
  local head = keyIn(shard, 'head')
  if not (redis.acl_check_cmd('MGET', head) and redis.acl_check_cmd('SPUBLISH', keyIn(shard, 'log'), '')) then
    refuse("this user lacks the rights that a node of namespace '%s' has", namespace)
  end
end

-- The shard count and the latest sequence number. Only a node may start a log.
local function headOf(shard)
  local head = redis.call('MGET', keyIn(shard, 'head'))[1]
  local shards, seq = string.match(head or '', '^(%d%d?%d?)%-%x+ (%d+) ')
  if not shards then
    refuse("there is no namespace '%s' in this database: no node has made %s", namespace, keyIn(shard, 'head'))
  end
  return tonumber(shards), tonumber(seq)
end

-- The first and the last shard that the subject has keys in.
local function rangeIn(shards)
  if kind == 'key' then
    return shardOf(subject, shards), shardOf(subject, shards)
  end
  return 0, shards - 1
end

-- Where hash tags run to the last "}", nodes write each further one as %7D. A script cannot tell
-- whether they do, so it declares that name, which is in the slot everywhere, and invalidates both.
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

-- The nodes' logLength is not known here, so a log that is longer than the default keeps its length.
local function logLengthOf(shard, shards, seq)
  local oldest = redis.pcall('LINDEX', keyIn(shard, 'log'), 0)
  local oldestSeq = type(oldest) == 'string' and tonumber(string.match(oldest, '^%S+ (%d+) ')) or seq
  return string.format('%d', math.max(DEFAULT_LOG_LENGTH / shards, seq - oldestSeq + 2 - TRIM_EVERY))
end

-- Builds the call that log.lua describes, as a node would that knows no position.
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

-- With no keys given, one run does it all.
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

-- Otherwise a run does one shard, and replies with the keys of the next run. The first only plans.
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
