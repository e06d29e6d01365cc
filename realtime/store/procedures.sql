-- The writer's procedures. Python gives up its lock for each statement, and under load waits to
-- get it back. So a commit inserts many rows at once into these views, and SQLite does the rest.

CREATE TEMP VIEW put_chapter (
    address, sequence, entries, head, kind, status, time_ms, wake_ms, commit_id, keep_from
) AS VALUES (0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

CREATE TEMP TRIGGER put_chapter INSTEAD OF INSERT ON put_chapter BEGIN
    DELETE FROM games WHERE new.sequence = 0 AND address = new.address;

    INSERT INTO games (address, born, snapshot, filed, kind, status, time_ms, wake_ms)
    SELECT new.address, new.commit_id, 0, 0, new.kind, new.status, new.time_ms, new.wake_ms
    WHERE new.sequence = 0;

    UPDATE games SET filed = new.sequence WHERE new.head IS NULL AND address = new.address;

    UPDATE games
    SET snapshot = new.sequence, filed = new.sequence, kind = new.kind, status = new.status,
        time_ms = new.time_ms, wake_ms = new.wake_ms, reason = NULL
    WHERE new.head IS NOT NULL AND new.sequence > 0 AND address = new.address;

    INSERT INTO chapters
    VALUES ((SELECT id FROM games WHERE address = new.address), new.sequence, new.head, new.entries)
    ON CONFLICT (game, sequence) DO UPDATE SET head = excluded.head;

    -- History begins at the latest snapshot that is not after `keep_from`.
    INSERT INTO begin_history
    SELECT game, sequence FROM chapters
    WHERE new.keep_from > 0 AND game = (SELECT id FROM games WHERE address = new.address)
        AND sequence <= new.keep_from AND head IS NOT NULL
    ORDER BY sequence DESC LIMIT 1;
END;

CREATE TEMP VIEW begin_history (game, sequence) AS VALUES (0, 0);

CREATE TEMP TRIGGER begin_history INSTEAD OF INSERT ON begin_history BEGIN
    DELETE FROM chapters WHERE game = new.game AND sequence < new.sequence;
    DELETE FROM earlier_rows WHERE game = new.game AND sequence <= new.sequence;
END;

-- Without a value it deletes the row, and without a name all of the game's rows.
CREATE TEMP VIEW put_row (address, sequence, name, key, value) AS VALUES (0, 0, 0, 0, 0);

CREATE TEMP TRIGGER clear_rows INSTEAD OF INSERT ON put_row WHEN new.name IS NULL BEGIN
    INSERT OR IGNORE INTO earlier_rows
    SELECT game, new.sequence, name, key, value FROM table_rows
    WHERE game = (SELECT id FROM games WHERE address = new.address);

    DELETE FROM table_rows WHERE game = (SELECT id FROM games WHERE address = new.address);
END;

CREATE TEMP TRIGGER put_row INSTEAD OF INSERT ON put_row WHEN new.name IS NOT NULL BEGIN
    INSERT OR IGNORE INTO earlier_rows
    SELECT id, new.sequence, new.name, new.key,
        (SELECT value FROM table_rows WHERE game = id AND name = new.name AND key = new.key)
    FROM games WHERE new.sequence > 0 AND address = new.address;

    DELETE FROM table_rows
    WHERE new.value IS NULL AND game = (SELECT id FROM games WHERE address = new.address)
        AND name = new.name AND key = new.key;

    INSERT OR REPLACE INTO table_rows
    SELECT id, new.name, new.key, new.value FROM games
    WHERE new.value IS NOT NULL AND address = new.address;
END;

CREATE TEMP VIEW put_note (shelf, key, value) AS VALUES (0, 0, 0);

CREATE TEMP TRIGGER put_note INSTEAD OF INSERT ON put_note BEGIN
    DELETE FROM notes WHERE new.value IS NULL AND shelf = new.shelf AND key = new.key;
    INSERT OR REPLACE INTO notes SELECT new.shelf, new.key, new.value WHERE new.value IS NOT NULL;
END;

CREATE TEMP VIEW put_aside (address, reason) AS VALUES (0, 0);

CREATE TEMP TRIGGER put_aside INSTEAD OF INSERT ON put_aside BEGIN
    UPDATE games SET reason = new.reason WHERE address = new.address;
END;
