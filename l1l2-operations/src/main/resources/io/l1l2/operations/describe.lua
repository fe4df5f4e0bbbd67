#!lua flags=no-writes
-- l1l2 describe
-- Describes an entry as entry.lua reads it. No encoded value leaves Redis.
--
-- KEYS: after the head and the log come the entry, its claims, and the generations of its cache and
--       of those tags that the caller knows.
-- Reply: how much foreign data was met, then a string for each claim and each value:
--   "C <name> <milliseconds left>"
--   "V <schema> <token> <standing> <tags> <kind> <lifetime> <milliseconds left> <bytes> <inputs>"
-- The standing is "+" if the value is under these generations, "-" if it is not, and "?" if that
-- hangs on tags that the caller did not name.

local reply = {''}
local generations = look() and generationsOf({keys = {unpack(KEYS, 5)}})

local function standingOf(label)
  if isUnder(label, generations) then
    return '+'
  end
  local named = generations and string.sub(generations.tokens, 1, -2)
  return named and string.sub(label, 30, 29 + #named) == named and '?' or '-'
end

local function describe(entry, schema, value)
  local kind, lifetime, _, at = struct.unpack('>c1i8i4', entry, value.bodyAt)
  local inputs = ''
  if string.find(kind, '%u') then
    inputs, at = struct.unpack('>I4c0', entry, at)
  end
  assert(string.find(kind, '[spaqSPAQ]') and at <= value.last + 1 and #value.label >= 46)
  assert(not string.find(string.sub(value.label, 1, -2), '%X'))
  return string.format('V %s %s %s %d %s %d %d %d ', schema, tokenOf(value.label), standingOf(value.label),
      (#value.label - 46) / 16, kind, lifetime, expiryOf(value.label) - now, value.last + 1 - at) .. inputs
end

for name, claim in next, (claimsAt(KEYS[4])) do
  reply[#reply + 1] = string.format('C %s %d', name, expiryOf(claim) - now)
end

local entry = inspect('GET', KEYS[3]) or ''
for schema, value in next, valuesIn(entry) do
  if value then
    local readable, text = pcall(describe, entry, schema, value)
    if readable then
      reply[#reply + 1] = text
    else
      foreign = foreign + 1
    end
  end
end

reply[1] = tostring(foreign)
return reply
