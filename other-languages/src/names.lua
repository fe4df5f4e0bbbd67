-- From plain text to a subject and its shard. This repeats what KeyText, Subjects, Keyspace and Wire
-- do in Java. All of it is fixed by layout 1, and OtherLanguagesTest compares the two.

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
-- By the number of bytes that follow the first: the smallest code point that needs them.
local SMALLEST = {0x80, 0x800, 0x10000}

local function refuse(format, ...)
  error({err = 'ERR l1l2: ' .. string.format(format, ...)})
end

-- The UTF-16 units of UTF-8 text, which are what Java counts and hashes.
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

-- Escapes a key or a tag: "%" and the control characters, of which U+0080 to U+009F take two bytes.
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

-- Lua's numbers are exact only up to 2^53, so the product is taken in two halves.
local function shardOf(subject, shards)
  local hash = 0
  for _, unit in ipairs(unitsOf('key', subject)) do
    hash = (hash * 31 + unit) % 2 ^ 32
  end
  local product = (hash * 0x9E37 % 2 ^ 16 * 2 ^ 16 + hash * 0x79B9) % 2 ^ 32
  return math.floor(product * shards / 2 ^ 32)
end

-- A signed 64-bit number plus 2^63, as 20 digits. It is added in halves of ten digits.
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
