-- Format 2: sub-goals may be a model's, and an action may have the other elements of its page.

ALTER TABLE summaries ADD COLUMN subgoals_with TEXT NOT NULL DEFAULT 'rules';

CREATE TABLE pages (
    session_id INTEGER NOT NULL,
    file_id INTEGER NOT NULL,
    action INTEGER NOT NULL,  -- which of the session's actions was done on it, from 1
    elements TEXT NOT NULL,   -- in the page's order, a line each: role, tab, label
    chosen INTEGER,           -- the line of the one that was acted on, from 1
    PRIMARY KEY (session_id, action),
    FOREIGN KEY (session_id, file_id) REFERENCES parts ON DELETE CASCADE
);

-- A model's summary outlives a change of the stated intention.
CREATE TRIGGER intention_restated AFTER UPDATE OF intention ON sessions BEGIN
    DELETE FROM intention_search WHERE rowid = new.id;
    INSERT INTO intention_search (rowid, intention)
    SELECT session_id, new.intention FROM summaries
    WHERE session_id = new.id AND new.intention IS NOT NULL;
END;
