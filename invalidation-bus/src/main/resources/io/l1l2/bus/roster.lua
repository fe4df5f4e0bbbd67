-- Lines that expire, as the roster and the switches keep them. Included by sync.lua and fleet.lua.
--
-- A line is "<time written> <milliseconds to keep it> <name> <text>". A script may run late, so two
-- kinds of line stay as they are: a tombstone, which has no text, and one whose text starts with a
-- higher number than the new one.

local function outranks(old, new)
  local oldNumber, newNumber = tonumber(string.match(old, '^%d+')), tonumber(string.match(new, '^%d+'))
  return old == '' or (oldNumber and newNumber and oldNumber > newNumber)
end

-- Writes a name's line in the place of its last, and drops the lines that have expired. Tells
-- whether the name had a line.
local function setLine(key, name, millis, text)
  local lines, had = '', false
  for line, at, keep, other, rest in string.gmatch(inspect('GET', key) or '', '((%d+) (%d+) ([^ \n]+) ([^\n]*)\n)') do
    if other == name then
      if outranks(rest, text) then
        return true
      end
      had = at + keep > now
    elseif at + keep > now then
      lines = lines .. line
    end
  end
  -- Like the log, the key has no TTL, so that the volatile eviction policies leave it alone.
  redis.call('SET', key, string.format('%s%d %s %s ', lines, now, millis, name) .. text .. '\n')
  return had
end
