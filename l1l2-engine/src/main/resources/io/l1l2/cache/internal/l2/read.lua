#!lua flags=allow-oom
-- l1l2 read
-- Declared as writing, so that a deposed master under min-replicas-to-write stops vouching.
--
-- Common: the schema; what to claim on a miss ("l" a lease, "f" a fence, "-" nothing); for how long;
-- how many bytes of entries the whole reply has room for.
-- Request, if the caller has a version: its token, and "r" to replace it or "u" if it is usable.
-- Reply: the entry, which starts with "V"; "U", the value's label and its metadata, if the caller
-- has that version; a granted claim; "B" if somebody else has the lease, its token, and the latest
-- setback without its expiry; "M" for a miss with no claim;
-- "H" and the entry's size if there is no room for it, so that the caller asks among large requests.

local sent, full = 0, false

-- The reply for an entry of this size, if it does not fit.
local function withheld(common, size)
  common.room = common.room or tonumber(common[4])
  if size > 0 and sent + size > common.room then
    full = true
    return string.format('H%d', size)
  end
end

readClaimsAhead()

return serve(function(common, k, a, argCount)
  local schema, kind, key = common[1], common[2], KEYS[k + 2]
  -- Where one entry was too large, more are likely, and reading them would cost Redis a copy.
  local tooLarge = full and argCount == 0 and withheld(common, inspect('STRLEN', KEYS[k + 1]))
  if tooLarge then
    return tooLarge
  end
  -- A hit reads the claims too, so that Redis does not evict a version floor before its value.
  local entry, claims = inspect('GET', KEYS[k + 1]), claimsAt(key)
  local value = entry and valuesIn(entry)[schema]
  if value and isUnder(value.label, generationsOf(common)) then
    if argCount == 0 or tokenOf(value.label) ~= ARGV[a + 1] then
      tooLarge = withheld(common, #entry)
      sent = sent + (tooLarge and 0 or #entry)
      return tooLarge or entry
    elseif ARGV[a + 2] == 'u' then
      return 'U' .. value.label .. string.sub(entry, value.bodyAt, value.bodyAt + VALUE_META - 1)
    end
  end

  if kind == '-' or isBeingWritten(claims) then
    return 'M'
  end
  local name = kind .. schema
  local held = claims[name]
  held = held and isUnder(held, generationsOf(common)) and held
  if held and kind == 'l' then
    if not isAwaited(held) then
      claims[name] = held .. 'w'
      saveClaims(key, claims)
    end
    return 'B' .. tokenOf(held) .. string.sub(claims[setbackOf(name)] or '', 14)
  end
  return grant(common, key, claims, name, common[3], held and tokenOf(held))
end)
