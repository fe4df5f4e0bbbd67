-- Lines that expire, as the roster and the switches keep them. Included by sync.lua and fleet.lua.
--
-- A line is "<time written> <milliseconds to keep it> <name> <text>". A line with no text is a
-- tombstone, which keeps a late script from bringing the name back.
local KEY_SLACK = 86400000

-- Writes a name's line in the place of its last, and drops the lines that have expired.
local function setLine(key, name, millis, text)
  local lines, longest = '', tonumber(millis)
  for line, at, keep, other, rest in string.gmatch(inspect('GET', key) or '', '((%d+) (%d+) ([^ \n]+) ([^\n]*)\n)') do
    if other == name and rest == '' then
      return
    elseif other ~= name and at + keep > now then
      lines, longest = lines .. line, math.max(longest, at + keep - now)
    end
  end
  -- The key outlives its lines, so that it is not the first to be evicted for its short TTL.
  redis.call('SET', key, string.format('%s%d %s %s ', lines, now, millis, name) .. text .. '\n',
    'PX', string.format('%d', longest + KEY_SLACK))
end
