-- A feed is one gateway's share of a partition's log: the records of the streams that it follows. The commit
-- fills it. gateway/subscriptions/feed.py is the other side, and functions.lua comes after this file.
--
-- The key `feeds` is a hash from each feed's token to its count of changes. The other keys are named after it.
-- A commit can't declare those, which is safe because they are in its slot, and it never runs while that moves.

-- A hash from each stream to the tokens of the feeds that follow it, each with a space after it.
local function followers_key(feeds) return feeds .. ':followers' end

-- The set of streams that one feed follows.
local function followed_key(feeds, token) return feeds .. ':followed:' .. token end

-- An entry for each commit. It expires unless its gateway keeps it, and the feed ends with it.
local function records_key(feeds, token) return feeds .. ':records:' .. token end

local function follow_stream(feeds, token, stream)
  if redis.call('SADD', followed_key(feeds, token), stream) == 1 then
    local others = redis.call('HGET', followers_key(feeds), stream) or ''
    redis.call('HSET', followers_key(feeds), stream, others .. token .. ' ')
  end
end

local function unfollow_stream(feeds, token, stream)
  local key = followers_key(feeds)
  local others = (redis.call('HGET', key, stream) or ''):gsub(token .. ' ', '')
  if others == '' then redis.call('HDEL', key, stream) else redis.call('HSET', key, stream, others) end
  redis.call('SREM', followed_key(feeds, token), stream)
end

local function end_feed(feeds, token)
  for _, stream in ipairs(redis.call('SMEMBERS', followed_key(feeds, token))) do
    unfollow_stream(feeds, token, stream)
  end
  redis.call('UNLINK', records_key(feeds, token))
  redis.call('HDEL', feeds, token)
end

-- Every gateway does this often, so a few at a time will do.
local function end_expired_feeds(feeds)
  for _, token in ipairs(redis.call('HRANDFIELD', feeds, 8)) do
    if redis.call('EXISTS', records_key(feeds, token)) == 0 then end_feed(feeds, token) end
  end
end

-- KEYS: feeds, an absent key. ARGV: the token, and its lifetime in ms. The feed begins empty, whatever it was
-- before. Returns the id after which to read.
local function open_feed(keys, args)
  local feeds, token = keys[1], args[1]
  end_feed(feeds, token)
  redis.call('HSET', feeds, token, 0)
  local start = redis.call('XADD', records_key(feeds, token), '*', 'entries', '', 'json', '[]')
  redis.call('PEXPIRE', records_key(feeds, token), args[2])
  return start
end

-- KEYS: as for open_feed. ARGV: the token, its lifetime, the most entries that may be unread, the count of changes
-- so far, the last entry read, how many streams to follow, those, then the streams to let go of.
-- Returns why the feed can't go on, or nothing.
local function keep_feed(keys, args)
  local feeds, token, lifetime, read = keys[1], args[1], tonumber(args[2]), args[5]
  local records = records_key(feeds, token)
  if redis.call('HGET', feeds, token) ~= args[4] or not redis.call('XRANGE', records, read, read)[1] then
    return 'it has expired, or the store has gone back in time'
  end
  redis.call('XTRIM', records, 'MINID', read)
  if redis.call('XLEN', records) > tonumber(args[3]) then return 'the gateway is too far behind' end
  -- Each write costs a sync, so an idle feed seldom makes one. The time left grows if the clock steps back.
  local left = redis.call('PTTL', records)
  if left < lifetime / 2 or left > lifetime then redis.call('PEXPIRE', records, lifetime) end
  local last_to_follow = 6 + args[6]
  for i = 7, last_to_follow do follow_stream(feeds, token, args[i]) end
  for i = last_to_follow + 1, #args do unfollow_stream(feeds, token, args[i]) end
  if #args > 6 then redis.call('HINCRBY', feeds, token, 1) end
  end_expired_feeds(feeds)
end

-- KEYS: as for open_feed. ARGV: the token.
local function close_feed(keys, args)
  end_feed(keys[1], args[1])
end

-- By token, the entry ids and the records that a feed gets of a commit's rows.
local function shares_of(rows, followers)
  local shares, shares_by_followers = {}, {}
  for i, tokens in ipairs(followers) do
    if tokens then
      local receiving = shares_by_followers[tokens]
      if not receiving then
        receiving = {}
        for token in tokens:gmatch('%S+') do
          shares[token] = shares[token] or {count = 0, entries = {}, records = {}}
          receiving[#receiving + 1] = shares[token]
        end
        shares_by_followers[tokens] = receiving
      end
      for j = 1, #receiving do
        local share = receiving[j]
        local count = share.count + 1
        share.count, share.entries[count], share.records[count] = count, rows.entry[i], rows.record[i]
      end
    end
  end
  return shares
end

local function fill_feeds(feeds, rows)
  if redis.call('TYPE', followers_key(feeds)).ok ~= 'hash' then return end
  for token, share in pairs(shares_of(rows, redis.call('HMGET', followers_key(feeds), unpack(rows.stream)))) do
    local entries, records = table.concat(share.entries, ' '), '[' .. table.concat(share.records, ',') .. ']'
    local added = redis.pcall('XADD', records_key(feeds, token), 'NOMKSTREAM', '*', 'entries', entries, 'json', records)
    if type(added) ~= 'string' then end_feed(feeds, token) end
  end
end
