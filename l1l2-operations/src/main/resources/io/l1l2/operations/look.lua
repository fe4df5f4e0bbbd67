-- Follows the bus's log.lua in scripts that only look, and replaces the parts of it that repair.
-- Those scripts are also flagged no-writes, so Redis itself holds them to that.
--
-- KEYS: the shard's head, its log, then whatever the script names.

-- Runs a command on a key. A key of another type is counted, reads as missing, and stays.
local function inspect(command, key, ...)
  local result = redis.pcall(command, key, ...)
  if type(result) == 'table' and result.err then
    if not string.find(result.err, 'WRONGTYPE', 1, true) then
      error(result)
    end
    foreign = foreign + 1
    return false
  end
  return result
end

-- Reads the head, and tells whether the shard has one.
local function look()
  local position, id, seq, generation = string.match(inspect('GET', HEAD_KEY) or '', HEADER)
  if not position or #seq > 15 then
    return false
  end
  shard.position, shard.id, shard.seq, shard.generation = position, id, tonumber(seq), generation
  return true
end

