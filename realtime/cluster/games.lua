-- Stored games. docs/scaling.md lists the keys.

local call, pack, unpacked = redis.call, cmsgpack.pack, cmsgpack.unpack
local P = 'rumpus:'
-- A game's card: the fields of its value in `games`.
local ID, KIND, STATUS, TIME, WAKE, REASON, LAST, SNAPSHOT, SNAPSHOT_ITEM, MARK, MARK_ITEM =
  1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
local ROWS_AT_ONCE, GAMES_PER_SWEEP = 5000, 200

local function card_of(address)
  local packed = call('HGET', P .. 'games', address)
  return packed and unpacked(packed)
end

local function new_card()
  return { call('INCR', P .. 'last-game'), '', '', 0, false, false, 0, 0, '', 0, false }
end

-- False deletes.
local function put(key, field, value)
  if value then call('HSET', key, field, value) else call('HDEL', key, field) end
end

local function put_all(key, pairs_)
  for _, pair in ipairs(pairs_) do put(key, pair[1], pair[2]) end
end

local function file_card(shard, address, card)
  if card[STATUS] == 'finished' and not card[REASON] then
    call('SREM', P .. 'live:' .. shard, address)
    call('ZADD', P .. 'finished', card[TIME], address)
  elseif call('SADD', P .. 'live:' .. shard, address) == 1 then
    call('ZREM', P .. 'finished', address)
  end
  call('HSET', P .. 'games', address, pack(card))
end

-- Returns each field that it changed and its value before, the earliest change first.
local function change_rows(key, rows, whole)
  local undo = {}
  if whole then
    undo = call('HGETALL', key)
    call('UNLINK', key)
  end
  for i = 1, #rows, 2 do
    undo[#undo + 1] = rows[i]
    undo[#undo + 1] = call('HGET', key, rows[i])
    put(key, rows[i], rows[i + 1])
  end
  return undo
end

local function add_snapshot(card, step, history)
  local sequence, head, kind, status, time, wake, whole, rows = unpack(step)
  local journal = P .. 'journal:' .. card[ID]
  local undo = change_rows(P .. 'rows:' .. card[ID], rows, whole)
  local item = call('XADD', journal, sequence .. '-*', 'head', head, 'undo',
    pack(sequence > 0 and undo or {}))
  card[KIND], card[STATUS], card[TIME], card[WAKE], card[REASON] = kind, status, time, wake, false
  card[LAST], card[SNAPSHOT], card[SNAPSHOT_ITEM] = sequence, sequence, item
  -- History begins at a marked snapshot, once enough entries have followed it.
  if card[MARK] <= sequence - history and call('EXISTS', P .. 'copying') == 0 then
    if card[MARK_ITEM] then call('XTRIM', journal, 'MINID', card[MARK_ITEM]) end
    card[MARK], card[MARK_ITEM] = sequence, item
  end
end

-- For a finished game whose id is used again. A copy that began earlier still needs its card.
local function discard(address, card)
  call('SADD', P .. 'discarded', card[ID])
  if call('EXISTS', P .. 'copying') == 1 then
    call('RPUSH', P .. 'replaced', pack({ address, card }))
  end
end

-- A step is an entry, as its sequence and text, or else a snapshot.
local function write_game(shard, address, steps, history)
  local card, refile = card_of(address), false
  for _, step in ipairs(steps) do
    if #step == 2 then
      call('XADD', P .. 'journal:' .. card[ID], step[1] .. '-0', 'entry', step[2])
      card[LAST] = step[1]
    else
      if step[1] == 0 then
        if card then discard(address, card) end
        card = new_card()
      end
      add_snapshot(card, step, history)
      refile = true
    end
  end
  if refile then file_card(shard, address, card) else put(P .. 'games', address, pack(card)) end
end

local function write_mail(shard, mail)
  for _, letter in ipairs(mail) do
    local number, text = unpack(letter)
    put(P .. 'mail', number, text and pack({ call('INCR', P .. 'last-letter'), text }))
    if text then put(P .. 'mailed', shard, number) end
  end
end

local function write_receipts(shard, receipts)
  for _, receipt in ipairs(receipts) do
    local key, text = unpack(receipt)
    put(P .. 'receipts:' .. shard, key, text)
    if text or call('HGET', P .. 'receipt-shards', key) == tostring(shard) then
      put(P .. 'receipt-shards', key, text and shard)
    end
  end
end

local function write_notes(shard, notes)
  local set_aside, mail, receipts, bots, settings, outages = unpack(notes)
  for _, pair in ipairs(set_aside) do
    local card = card_of(pair[1])
    if card then
      card[REASON] = pair[2]
      file_card(shard, pair[1], card)
    end
  end
  write_mail(shard, mail)
  write_receipts(shard, receipts)
  put_all(P .. 'bots', bots)
  put_all(P .. 'settings', settings)
  if outages then put(P .. 'outages', shard, outages) end
end

local function write_batch(shard, batch)
  local games, history, alive, notes = unpack(batch)
  for _, game in ipairs(games) do write_game(shard, game[1], game[2], history) end
  if notes then write_notes(shard, notes) end
  put(P .. 'alive', shard, alive)
end

local function cards_of(addresses, cards)
  for _, address in ipairs(addresses) do cards[#cards + 1] = { address, card_of(address) } end
  return cards
end

function procedures.format()
  return tonumber(call('GET', P .. 'format') or 0)
end

function procedures.settings()
  return call('HGETALL', P .. 'settings')
end

function procedures.mail()
  return call('HGETALL', P .. 'mail')
end

function procedures.contents(shard)
  return {
    cards_of(call('SMEMBERS', P .. 'live:' .. shard), {}),
    procedures.mail(),
    call('HGETALL', P .. 'receipts:' .. shard),
    procedures.settings(),
    tonumber(call('HGET', P .. 'alive', shard) or 0),
    call('HGET', P .. 'outages', shard),
    call('HGETALL', P .. 'bots'),
  }
end

function procedures.is_large(shard)
  for _, address in ipairs(call('SMEMBERS', P .. 'live:' .. shard)) do
    if call('HLEN', P .. 'rows:' .. card_of(address)[ID]) > ROWS_AT_ONCE then return true end
  end
  return false
end

function procedures.rows(id, cursor)
  return call('HSCAN', P .. 'rows:' .. id, cursor, 'COUNT', ROWS_AT_ONCE)
end

function procedures.load(addresses)
  local games = {}
  for _, address in ipairs(addresses) do
    local card = card_of(address)
    if card then
      local texts = {}
      for i, item in ipairs(call('XRANGE', P .. 'journal:' .. card[ID], card[SNAPSHOT_ITEM], '+')) do
        texts[i] = item[2][2]
      end
      games[#games + 1] = { address, card[ID], texts, procedures.rows(card[ID], 0) }
    end
  end
  return games
end

-- The stored answer; true if its request is still on its way between games; or else false.
function procedures.receipt(key)
  local shard = call('HGET', P .. 'receipt-shards', key)
  if shard then return call('HGET', P .. 'receipts:' .. shard, key) end
  for _, letter in ipairs(call('HVALS', P .. 'mail')) do
    if string.find(letter, key, 1, true) then return true end
  end
  return false
end

-- One step. Returns whether there is more to do.
function procedures.sweep(before)
  if call('EXISTS', P .. 'copying') == 1 then return false end
  call('UNLINK', P .. 'replaced')
  local old = call('ZRANGE', P .. 'finished', '-inf', before - 1, 'BYSCORE', 'LIMIT', 0,
    GAMES_PER_SWEEP)
  for _, address in ipairs(old) do
    call('SADD', P .. 'discarded', card_of(address)[ID])
    call('HDEL', P .. 'games', address)
    call('ZREM', P .. 'finished', address)
  end
  local discarded = call('SPOP', P .. 'discarded', GAMES_PER_SWEEP)
  for _, id in ipairs(discarded) do call('UNLINK', P .. 'journal:' .. id, P .. 'rows:' .. id) end
  return #discarded == GAMES_PER_SWEEP
end
