#!lua flags=allow-oom
-- l1l2 invalidate
-- Deletes an entry or a generation and logs the change, also when Redis is out of memory.
--
-- Request: the subject: "e:..." an entry, "g:..." a cache, "t:..." a tag, "*" the whole shard.
-- For an entry there may be more. Common: how long to remember the time, and how long to keep a
-- version as the floor; then perhaps a role, and for a write-through the lease's name and time.
-- Request: a source version or "", and what the role needs:
--   "p"  a put that stores nothing, which a later version outranks
--   "b"  a write-through begins: the writer's token, and how long its guard lasts
--   "e"  a write-through ends: the writer's token, and the token of the lease it began with
-- Reply: a granted lease if the caller may now store its value; otherwise "+".

local ENTRY = 101
local crowded = readClaimsAhead()

-- The entries that one command will delete at the end. Nothing here reads or stores one before that.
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
    -- Any other write or invalidation since the beginning has taken the lease away.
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
