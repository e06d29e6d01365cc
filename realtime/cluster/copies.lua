-- Carrying games out of the engine and into it, a page at a time.

local ITEMS_AT_ONCE, COPYING_MILLISECONDS = 500, 10000

-- While a copy is being made, no history is trimmed and no game is swept.
local function hold_history()
  call('SET', P .. 'copying', 1, 'PX', COPYING_MILLISECONDS)
end

function procedures.unfinished()
  local cards = {}
  for shard = 0, SHARDS - 1 do cards_of(call('SMEMBERS', P .. 'live:' .. shard), cards) end
  return cards
end

-- The oldest first.
function procedures.replaced()
  local cards = call('LRANGE', P .. 'replaced', 0, -1)
  for i, packed in ipairs(cards) do cards[i] = unpacked(packed) end
  return cards
end

function procedures.finished(cursor)
  local page, addresses = call('ZSCAN', P .. 'finished', cursor, 'COUNT', ITEMS_AT_ONCE), {}
  for i = 1, #page[2], 2 do addresses[#addresses + 1] = page[2][i] end
  return { page[1], cards_of(addresses, {}) }
end

-- Where each game stands at this instant, and all that is not a game's own.
function procedures.cut()
  hold_history()
  local receipts, alive = {}, call('HVALS', P .. 'alive')
  for shard = 0, SHARDS - 1 do receipts[shard + 1] = call('HGETALL', P .. 'receipts:' .. shard) end
  for _, lease in ipairs(call('HVALS', P .. 'leases')) do alive[#alive + 1] = unpacked(lease)[2] end
  return {
    procedures.unfinished(),
    tonumber(call('GET', P .. 'last-game') or 0),
    procedures.mail(),
    receipts,
    procedures.settings(),
    alive,
    call('HVALS', P .. 'outages'),
    call('HGETALL', P .. 'bots'),
  }
end

function procedures.card(address)
  hold_history()
  return card_of(address)
end

function procedures.journal_end(id)
  local last = call('XREVRANGE', P .. 'journal:' .. id, '+', '-', 'COUNT', 1)[1]
  return last ~= nil and last[1]
end

function procedures.journal(id, from, to)
  hold_history()
  return call('XRANGE', P .. 'journal:' .. id, from, to, 'COUNT', ITEMS_AT_ONCE)
end

-- False if there are games already. What an import that broke off has left is cleared away.
function procedures.begin_import()
  if call('EXISTS', P .. 'importing') == 0 and call('EXISTS', P .. 'games') == 1 then
    return false
  end
  for _, key in ipairs(call('KEYS', P .. '*')) do call('UNLINK', key) end
  call('MSET', P .. 'importing', 1, P .. 'format', FORMAT)
  return true
end

function procedures.import_items(id, items, rows)
  for _, item in ipairs(items) do call('XADD', P .. 'journal:' .. id, unpack(item)) end
  for i = 1, #rows, 2 do put(P .. 'rows:' .. id, rows[i], rows[i + 1]) end
  return true
end

function procedures.import_card(shard, address, card)
  call('SET', P .. 'last-game', card[ID])
  file_card(shard, address, card)
  return true
end

function procedures.import_notes(shard, notes, alive, last_mail_number)
  if notes then write_notes(shard, notes) end
  put(P .. 'alive', shard, alive)
  put(P .. 'mailed', shard, last_mail_number)
  return true
end

function procedures.importing()
  return call('EXISTS', P .. 'importing') == 1
end

function procedures.end_import()
  return call('DEL', P .. 'importing')
end

function procedures.rename(shard, address, new_shard, new_address, batch)
  local card = card_of(address)
  call('HDEL', P .. 'games', address)
  call('SREM', P .. 'live:' .. shard, address)
  file_card(new_shard, new_address, card)
  write_batch(shard, batch)
  return true
end
