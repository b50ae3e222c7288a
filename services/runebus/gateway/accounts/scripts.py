"""The Lua scripts that change an account, each together with its indexes and its announcement."""

from runebus.gateway.accounts import lookalikes, name_search
from runebus_contracts import gateway_keys as keys

CHANGES_KEPT = 10_000

# The scripts take the keys of `keys_of`, and the actor first.
_COMMON = f"""{lookalikes.LUA}{name_search.LUA}
local account, logins, names, external_ids, index, announcements, changes, erased, erasing, links,
  suspensions, endings, arrivals = unpack(KEYS)
local actor = ARGV[1]
local function announce(change) redis.call('XADD', announcements, '*', 'actor', actor, 'change', change) end
local function check_sockets()
  redis.call('XADD', changes, 'MAXLEN', '~', {CHANGES_KEPT}, '*', 'actor', actor)
end
local function end_logins()
  redis.call('DEL', logins)
  for _, field in ipairs(redis.call('HKEYS', account)) do
    if string.find(field, '^{keys.LOGIN}') then redis.call('HDEL', account, field) end
  end
end
local function give_up_name()
  local old = redis.call('HGET', account, 'name_key')
  if old then redis.call('HDEL', names, old) end
  redis.call('HDEL', account, 'name_key')
end
"""
# ARGV: actor, mode, folded name, its two indexed forms, external id, announcement, issuer, link, then fields.
# The modes `role` and `password` close sockets, as does a change of status.
WRITE = f"""{_COMMON}
local mode, name, skeletons, words, external, change, issuer, link = unpack(ARGV, 2, 9)
if mode ~= 'create' and redis.call('EXISTS', account) == 0 then return 'not_found' end
if link ~= '' then
  if (redis.call('HGET', links, link) or actor) ~= actor then return 'link_taken' end
  if (redis.call('HGET', account, '{keys.LINK}' .. issuer) or link) ~= link then return 'already_linked' end
end
if mode == 'upgrade' and redis.call('HEXISTS', account, 'name') == 1 then return 'not_a_guest' end
if external ~= '' and redis.call('HEXISTS', external_ids, external) == 1 then return 'minted' end
if name ~= '' then
  local is_taken = (redis.call('HGET', names, name) or actor) ~= actor
  -- A studio's own login needs no name to log in by, so its players may share one.
  local may_share = external ~= '' or mode == 'rename'
  if is_taken and not may_share then return 'name_taken' end
  if not may_share and is_lookalike(index, actor, skeletons) then return 'lookalike' end
  if mode == 'check' then return '' end
  give_up_name()
  if not is_taken then
    redis.call('HSET', names, name, actor)
    redis.call('HSET', account, 'name_key', name)
  end
  set_skeletons(index, account, actor, skeletons)
  set_name_words(endings, account, actor, words)
end
if external ~= '' then
  redis.call('HSET', external_ids, external, actor)
  redis.call('HSET', account, 'external_id', external)
end
if link ~= '' then redis.call('HSET', links, link, actor) end
local old_name, former = unpack(redis.call('HMGET', account, 'name', 'former_names'))
redis.call('HSET', account, unpack(ARGV, 10))
if mode == 'operator_rename' and old_name and old_name ~= redis.call('HGET', account, 'name') then
  redis.call('HSET', account, 'former_names', (former and former .. '\\n' or '') .. old_name)
end
if mode == 'status' then
  local ends = redis.call('HGET', account, 'suspended_until')
  redis.call('ZREM', suspensions, actor)
  if ends ~= '0' then redis.call('ZADD', suspensions, ends, actor) end
end
if mode == 'create' then
  local role, at = unpack(redis.call('HMGET', account, 'role', 'created_at'))
  if role == 'player' then redis.call('XADD', arrivals, '*', 'actor', actor, 'at', at) end
end
if change ~= '' then announce(change) end
if mode == 'password' then end_logins() end
if mode == 'password' or mode == 'role' or mode == 'status' then check_sockets() end
return ''
"""
# ARGV: actor, the time.
ERASE = f"""#!lua flags=allow-oom{_COMMON}
local external = redis.call('HGET', account, 'external_id')
if external then redis.call('HDEL', external_ids, external) end
for _, field in ipairs(redis.call('HKEYS', account)) do
  if string.find(field, '^{keys.LINK}') then redis.call('HDEL', links, redis.call('HGET', account, field)) end
end
give_up_name()
set_skeletons(index, account, actor, '')
set_name_words(endings, account, actor, '')
redis.call('DEL', account, logins)
redis.call('ZREM', suspensions, actor)
redis.call('HSETNX', erasing, actor, ARGV[2])
if redis.call('SADD', erased, actor) == 1 then announce('erased') end
check_sockets()
"""
# ARGV: actor, the time.
END_SUSPENSION = f"""#!lua flags=allow-oom{_COMMON}
local ends = redis.call('ZSCORE', suspensions, actor)
if not ends or tonumber(ends) > tonumber(ARGV[2]) then return end
redis.call('ZREM', suspensions, actor)
redis.call('HSET', account, 'suspended', 0, 'suspended_until', 0)
announce('reinstated')
"""
# ARGV: actor, and a login or none for all.
END_LOGINS = f"""#!lua flags=allow-oom{_COMMON}
if ARGV[2] then
  redis.call('HDEL', logins, ARGV[2])
  redis.call('HDEL', account, '{keys.LOGIN}' .. ARGV[2])
else
  end_logins()
end
check_sockets()
"""
# ARGV: actor, the link's field.
UNLINK = f"""#!lua flags=allow-oom{_COMMON}
local link = redis.call('HGET', account, ARGV[2])
if not link then return '' end
for _, field in ipairs(redis.call('HKEYS', account)) do
  local is_other_link = field ~= ARGV[2] and string.find(field, '^{keys.LINK}')
  if is_other_link or field == 'password' or field == 'external_id' then
    redis.call('HDEL', links, link)
    redis.call('HDEL', account, ARGV[2])
    return ''
  end
end
return 'last_link'
"""


def keys_of(actor: str) -> tuple[str, ...]:
    return (
        *(keys.account(actor), keys.logins(actor), keys.NAMES, keys.EXTERNAL_IDS, keys.SKELETONS),
        *(keys.ANNOUNCEMENTS, keys.CHANGES, keys.ERASED, keys.ERASING, keys.LINKS, keys.SUSPENSIONS),
        keys.NAME_ENDINGS,
        keys.ARRIVALS,
    )
