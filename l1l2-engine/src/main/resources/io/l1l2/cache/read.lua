#!lua flags=allow-oom
-- l1l2 read
-- Declared as writing, so that a deposed master under min-replicas-to-write stops vouching.
--
-- Request: the value's field name; then one text of
--   1 character   what to claim on a miss: "l" a lease, "f" a fence, "-" nothing
--   1 character   "r" if the caller's version is to be replaced, "u" if it is usable
--   13 digits     how long a claim lasts
--   the rest      the version token that the caller has, if any
-- Reply: "V", the time and the value; "U", the time and the value's head, if the caller has that
-- version; a granted claim; "B" if somebody else has the lease; "M" for a miss with no claim.

return serve(function(shard, k, keyCount, a)
  local key, name, options = KEYS[k + 1], ARGV[a + 1], ARGV[a + 2]
  local value = inspect('HGET', key, name)
  local generations = currentGenerations(shard, k, keyCount)
  if value and isUnder(value, generations) and isUnexpired(value) then
    if #options == 15 or tokenOf(value) ~= string.sub(options, 16) then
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
  name = claim .. string.sub(name, 2)
  local held = #others > 0 and redis.call('HGET', key, name)
  held = held and isUnder(held, generations) and isUnexpired(held) and held
  if held and claim == 'l' then
    if string.sub(held, -1) ~= 'w' then
      redis.call('HSET', key, name, held .. 'w')
    end
    return 'B'
  end
  return grant(shard, k, keyCount, name, tonumber(string.sub(options, 3, 15)), guards, held and tokenOf(held))
end)
