#!lua flags=allow-oom
-- l1l2 read
-- Declared as writing, so that a deposed master under min-replicas-to-write stops vouching.
--
-- Request: one text of
--   1 character   what to claim on a miss: "l" a lease, "f" a fence, "-" nothing
--   1 character   "r" if the caller's version is to be replaced, "u" if it is usable
--   13 digits     how long a claim lasts
--   the rest      the value's field name; ":"; the caller's version token, if it has one
-- Reply: "V", the time and the value; "U", the time and the value's head, if the caller has that
-- version; a granted claim; "B" if somebody else has the lease; "M" for a miss with no claim.

local options, name, version

return serve(function(shard, k, keyCount, a)
  if options ~= ARGV[a + 1] then
    options = ARGV[a + 1]
    name, version = string.match(options, '^([^:]*):(.*)', 16)
  end
  local key = KEYS[k + 1]
  local value = inspect('HGET', key, name)
  local generations = value and currentGenerations(shard, k, keyCount)
  if value and isUnder(value, generations) and isUnexpired(value) then
    if version == '' or tokenOf(value) ~= version then
      return 'V' .. nowDigits .. value
    elseif string.sub(options, 2, 2) == 'u' then
      return 'U' .. nowDigits .. string.sub(value, 1, 29 + #generations + VALUE_META)
    end
  end

  local claim = string.sub(options, 1, 1)
  if claim == '-' then
    return 'M'
  end
  local guards, others = survey(key)
  if guards._w then
    return 'M'
  end
  local field = claim .. string.sub(name, 2)
  local held = #others > 0 and redis.call('HGET', key, field)
  held = held and isUnder(held, currentGenerations(shard, k, keyCount)) and isUnexpired(held) and held
  if held and claim == 'l' then
    if string.sub(held, -1) ~= 'w' then
      redis.call('HSET', key, field, held .. 'w')
    end
    return 'B'
  end
  return grant(shard, k, keyCount, field, tonumber(string.sub(options, 3, 15)), guards, held and tokenOf(held))
end)
