-- The records of a Store. Redis runs a script as one step, so a record and its indexes never disagree.
--
--   PREFIX record:KEY   hash         revision, value, tags as JSON, expires by its writer's clock, due by Redis's
--   PREFIX tag:TAG      sorted set   the keys that have the tag, all with the score 0, and so in order
--   PREFIX due          sorted set   every key, by when it is due
--   PREFIX key          string       the public key of the lobbies that are running
--
-- Redis does not expire a record itself, since that would leave its key in the indexes.
--
-- The arguments are the prefix, the name of an operation, and that operation's own.

local prefix = ARGV[1]
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local batch = 256

local function recordOf(key) return prefix .. 'record:' .. key end
local function indexOf(tag) return prefix .. 'tag:' .. tag end

local function read(key)
  local r = redis.call('HMGET', recordOf(key), 'due', 'revision', 'value', 'tags', 'expires')
  if r[1] and tonumber(r[1]) > now then return { key, r[2], r[3], r[4], r[5] } end
end

local function retag(key, tags)
  local old = redis.call('HGET', recordOf(key), 'tags') or '[]'
  if old == tags then return end
  for _, tag in ipairs(cjson.decode(old)) do redis.call('ZREM', indexOf(tag), key) end
  for _, tag in ipairs(cjson.decode(tags)) do redis.call('ZADD', indexOf(tag), 0, key) end
end

-- sweep stops after a batch, so that Redis is not held up when many expire together.
local function sweep()
  for _, key in ipairs(redis.call('ZRANGE', prefix .. 'due', '-inf', now, 'BYSCORE', 'LIMIT', 0, batch)) do
    retag(key, '[]')
    redis.call('DEL', recordOf(key))
    redis.call('ZREM', prefix .. 'due', key)
  end
end

local function having(tag, keys)
  if #keys == 0 then return keys end
  local kept = {}
  for i, score in ipairs(redis.call('ZMSCORE', indexOf(tag), unpack(keys))) do
    if score then kept[#kept + 1] = keys[i] end
  end
  return kept
end

local operations = {}

function operations.get(key) return { read(key) } end

function operations.swap(key, expected, revision, value, tags, expires, life, channel)
  local old = read(key)
  if (old and old[2] or '0') ~= expected then return 0 end
  -- A Redis that is out of memory refuses only a script's first write, and only one that takes more.
  redis.call('ZADD', prefix .. 'due', now + life, key)
  retag(key, tags)
  redis.call('HSET', recordOf(key),
    'due', now + life, 'revision', revision, 'value', value, 'tags', tags, 'expires', expires)
  if channel ~= '' then redis.call('PUBLISH', channel, '') end
  return 1
end

-- scan walks the rarest of the tags.
function operations.scan(after, limit, ...)
  local tags, sizes, found = { ... }, {}, {}
  for _, tag in ipairs(tags) do sizes[tag] = redis.call('ZCARD', indexOf(tag)) end
  table.sort(tags, function(a, b) return sizes[a] < sizes[b] end)
  while after do
    local keys = redis.call('ZRANGE', indexOf(tags[1]), '(' .. after, '+', 'BYLEX', 'LIMIT', 0, batch)
    after = keys[batch]
    for i = 2, #tags do keys = having(tags[i], keys) end
    for _, key in ipairs(keys) do
      if #found >= tonumber(limit) then return found end
      found[#found + 1] = read(key)
    end
  end
  return found
end

function operations.count(tag)
  sweep()
  return redis.call('ZCARD', indexOf(tag))
end

-- attend says that a lobby is running, and returns the key of whichever came first.
function operations.attend(key, life)
  sweep()
  local first = redis.call('GET', prefix .. 'key') or key
  if first == key then redis.call('SET', prefix .. 'key', key, 'PX', life) end
  return first
end

return operations[ARGV[2]](unpack(ARGV, 3))
