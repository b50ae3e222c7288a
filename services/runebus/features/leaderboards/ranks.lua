#!lua
-- Applies one stream's steps to the sorted sets that pages read. Each step is taken once, in order, however
-- often and by however many processes it is brought.
-- KEYS: the versions, the barred, the open periods, the board's periods, then for each period that is
-- touched its ranks, its hidden ranks and its times. ARGV: the stream, and its steps as JSON.
local versions, barred, open, periods = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local stream, steps = ARGV[1], cjson.decode(ARGV[2])
local applied = tonumber(redis.call('HGET', versions, stream) or 0)
local MOST = tonumber(ARGV[3])

local function ranks_of(player)
  return redis.call('SISMEMBER', barred, player) == 1 and KEYS[6] or KEYS[5]
end

local take = {}

function take.add(how, at, scores)
  for player, score in pairs(scores) do
    local ranks = ranks_of(player)
    local before = tonumber(redis.call('ZSCORE', ranks, player))
    if how == 'latest' then
      if at < tonumber(redis.call('HGET', KEYS[7], player) or 0) then score = before
      else redis.call('HSET', KEYS[7], player, at) end
    elseif before then
      score = how == 'sum' and before + score or math.max(before, score)
    end
    redis.call('ZADD', ranks, math.min(math.max(score, -MOST), MOST), player)
  end
end

-- Each row has a player, and unless they have no score left, their total and its time.
function take.put(rows)
  for _, row in ipairs(rows) do
    if row[2] then redis.call('ZADD', ranks_of(row[1]), row[2], row[1])
    else redis.call('ZREM', ranks_of(row[1]), row[1]) end
    if row[3] then redis.call('HSET', KEYS[7], row[1], row[3]) else redis.call('HDEL', KEYS[7], row[1]) end
  end
end

function take.list(starts, listing, is_final)
  redis.call('HSET', periods, starts, listing)
  redis.call(is_final and 'SREM' or 'SADD', open, stream)
  if is_final then redis.call('UNLINK', KEYS[6], KEYS[7]) end
end

function take.bar(player, is_barred)
  redis.call(is_barred and 'SADD' or 'SREM', barred, player)
  for first = 5, #KEYS, 3 do
    local from, to = KEYS[first], KEYS[first + 1]
    if not is_barred then from, to = to, from end
    local score = redis.call('ZSCORE', from, player)
    if score then
      redis.call('ZREM', from, player)
      redis.call('ZADD', to, score, player)
    end
  end
end

for _, step in ipairs(steps) do
  if step[1] > applied then
    take[step[2]](unpack(step, 3))
    redis.call('HSET', versions, stream, step[1])
  end
end
