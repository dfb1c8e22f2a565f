-- A small made-up workspace as format 7 wrote it. Later versions must open it, so it never changes.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE settings (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO settings VALUES('merges.actions',900);
INSERT INTO settings VALUES('merges.keyboard',900);
INSERT INTO settings VALUES('revision',7);
INSERT INTO settings VALUES('stamp',8791640086478015594);
INSERT INTO settings VALUES('visits_revision',7);
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,       -- absolute; an archive's member follows its archive's path
    origin TEXT,              -- the file on disk: the archive, for a member
    format TEXT NOT NULL,
    digest INTEGER,           -- of the events read, so a re-saved copy has the same one
    given INTEGER,            -- digest of the labels that options gave, if any did
    imported_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
, property_keys TEXT, detail_digest INTEGER);
INSERT INTO files VALUES(1,'/study/keys.csv','/study/keys.csv','table',7241863610953174521,NULL,'2026-12-31T17:41:07Z',NULL,NULL);
INSERT INTO files VALUES(2,'/study/ui.csv','/study/ui.csv','table',-8162538658944859526,NULL,'2026-12-31T17:41:07Z',NULL,NULL);
INSERT INTO files VALUES(3,'/study/people.csv','/study/people.csv','participants',NULL,NULL,'2026-12-31T17:41:07Z',NULL,NULL);
CREATE TABLE participant_attributes (
    participant TEXT NOT NULL,
    key TEXT NOT NULL COLLATE NOCASE,
    value TEXT NOT NULL,
    PRIMARY KEY (participant, key)
) WITHOUT ROWID;
INSERT INTO participant_attributes VALUES('ann','age','31');
INSERT INTO participant_attributes VALUES('bob','age','45');
CREATE TABLE outputs (path TEXT PRIMARY KEY, size INTEGER NOT NULL, digest TEXT) WITHOUT ROWID;
CREATE TABLE saved_models (
    name TEXT PRIMARY KEY,
    maker TEXT NOT NULL,      -- recognise or predict
    command TEXT NOT NULL,
    model BLOB NOT NULL
);
INSERT INTO saved_models VALUES('kept','recognise','recognise --model linear --modality keyboard --window 8 --encoding bpe-300 --folds 5 --features activities,strokes,pauses',X'6b6579626f6172640000000008000000456e64004b6579446f776e5f61004b6579446f776e5f62004b6579446f776e5f63004b6579446f776e5f64004b657955705f61004b657955705f62004b657955705f63004b657955705f6400040e18222c343c444c6f6e650074776f000408000100000005000000020000000600000003000000070000000400000008000000090000000a0000000b0000000c0000000d0000000d0000000e0000000e0000000f000000000000000f00000011000000100000000000000010000000130000000d0000000000000002000000000000200300000000000020040000000000002005000000000000200300200000000020020030000000002005004000000000200400500000000020020030000002002003002000000300200400500000040020050040000005002001000000000000300701000000000030000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e2786cfd9267f93fe2786cfd9267f93f0000000000000000000000000000000000000000000000000000000000000000e2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93fe2786cfd9267f93f000000000000f03f000000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000003cee06a36073df3f42ee06a36073dfbf42ee06a36073dfbf3cee06a36073df3f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000028e8791f0045cf3f2ee8791f0045cfbf28e8791f0045cf3f2ee8791f0045cfbf2ee8791f0045cfbf28e8791f0045cf3f2ee8791f0045cfbf28e8791f0045cf3f28e8791f0045cf3f2ee8791f0045cfbf191779eae177c23f1d1779eae177c2bf2ee8791f0045cfbf28e8791f0045cf3f1d1779eae177c2bf191779eae177c23f191779eae177c23f1d1779eae177c2bf191779eae177c23f1d1779eae177c2bf1d1779eae177c2bf191779eae177c23f1d1779eae177c2bf191779eae177c23fb41329a213d5b8bcb41329a213d5b8bcff2224bf26bd9ebc887e3697b9829ebc4db8bdb2350dc3bc4db8bdb2350dc3bc9001780000287561746164616429d0006f0065000900');
CREATE TABLE vocabularies (
    id INTEGER PRIMARY KEY,
    modality TEXT NOT NULL,
    selection TEXT NOT NULL,  -- digest of the sessions' ids
    condition TEXT,           -- the --where that chose them
    merge_limit INTEGER NOT NULL,
    atom_names BLOB NOT NULL,
    UNIQUE (modality, selection, merge_limit)
);
INSERT INTO vocabularies VALUES(1,'keyboard','3cd8e13ca72251bfd8c08e209abcf46f',NULL,0,X'456e64004b6579446f776e5f61004b6579446f776e5f62004b6579446f776e5f63004b6579446f776e5f64004b657955705f61004b657955705f62004b657955705f63004b657955705f6400');
CREATE TABLE activities (
    vocabulary_id INTEGER NOT NULL REFERENCES vocabularies ON DELETE CASCADE,
    rank INTEGER NOT NULL,    -- 1 for the first merge
    left_symbol INTEGER NOT NULL,
    right_symbol INTEGER NOT NULL,
    count INTEGER NOT NULL,
    participants INTEGER NOT NULL,
    length INTEGER NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (vocabulary_id, rank)
) WITHOUT ROWID;
INSERT INTO activities VALUES(1,1,1,5,8,2,2,'type "a"');
INSERT INTO activities VALUES(1,2,2,6,8,2,2,'type "b"');
INSERT INTO activities VALUES(1,3,3,7,8,2,2,'type "c"');
INSERT INTO activities VALUES(1,4,4,8,8,2,2,'type "d"');
INSERT INTO activities VALUES(1,5,9,10,8,2,4,'type "ab"');
INSERT INTO activities VALUES(1,6,11,12,8,2,4,'type "cd"');
INSERT INTO activities VALUES(1,7,13,13,4,2,8,'type "abab"');
INSERT INTO activities VALUES(1,8,14,14,4,2,8,'type "cdcd"');
INSERT INTO activities VALUES(1,9,15,0,2,2,9,'type "abab", then stop');
INSERT INTO activities VALUES(1,10,15,17,2,2,17,'type "abababab", then stop');
INSERT INTO activities VALUES(1,11,16,0,2,2,9,'type "cdcd", then stop');
INSERT INTO activities VALUES(1,12,16,19,2,2,17,'type "cdcdcdcd", then stop');
CREATE TABLE encodings (
    vocabulary_id INTEGER NOT NULL REFERENCES vocabularies ON DELETE CASCADE,
    session_id INTEGER NOT NULL,
    length INTEGER NOT NULL,
    symbols BLOB NOT NULL,
    PRIMARY KEY (vocabulary_id, session_id)
);
INSERT INTO encodings VALUES(1,1,1,X'12');
INSERT INTO encodings VALUES(1,2,1,X'14');
INSERT INTO encodings VALUES(1,3,1,X'12');
INSERT INTO encodings VALUES(1,4,1,X'14');
CREATE TABLE IF NOT EXISTS "dataset_versions" (digest TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO dataset_versions VALUES('1074bd0a31dfaae87e1c96888a19f6589ac77cc2');
CREATE TABLE IF NOT EXISTS "dataset_sessions" (
    dataset_version TEXT NOT NULL REFERENCES "dataset_versions" ON DELETE CASCADE,
    session_id INTEGER NOT NULL,
    PRIMARY KEY (dataset_version, session_id)
) WITHOUT ROWID;
INSERT INTO dataset_sessions VALUES('1074bd0a31dfaae87e1c96888a19f6589ac77cc2',1);
INSERT INTO dataset_sessions VALUES('1074bd0a31dfaae87e1c96888a19f6589ac77cc2',2);
INSERT INTO dataset_sessions VALUES('1074bd0a31dfaae87e1c96888a19f6589ac77cc2',3);
INSERT INTO dataset_sessions VALUES('1074bd0a31dfaae87e1c96888a19f6589ac77cc2',4);
CREATE TABLE recognitions (
    id INTEGER PRIMARY KEY,
    options TEXT NOT NULL,    -- of `recognise`, all spelt out
    dataset_version TEXT NOT NULL REFERENCES "dataset_versions" ON DELETE CASCADE,
    tasks BLOB NOT NULL,      -- each ends in NUL
    model BLOB,               -- fitted on every labelled session, if that was asked for
    model_selection TEXT,     -- digest of the sessions that its vocabulary is of
    UNIQUE (dataset_version, options)
);
INSERT INTO recognitions VALUES(1,'--model linear --modality keyboard --window 8 --encoding bpe-300 --folds 5 --features activities,strokes,pauses','1074bd0a31dfaae87e1c96888a19f6589ac77cc2',X'6f6e650074776f00',NULL,NULL);
CREATE TABLE folds (
    recognition_id INTEGER NOT NULL REFERENCES recognitions ON DELETE CASCADE,
    fold INTEGER NOT NULL,
    training_windows INTEGER NOT NULL,
    seconds REAL NOT NULL,    -- its share of the time on the clock
    losses BLOB NOT NULL,     -- pairs of floats: epoch and loss
    PRIMARY KEY (recognition_id, fold)
);
INSERT INTO folds VALUES(1,0,4,3.4999999115825630724e-05,X'');
INSERT INTO folds VALUES(1,1,4,5.099999907542951405e-05,X'');
CREATE TABLE predictions (
    recognition_id INTEGER NOT NULL REFERENCES recognitions ON DELETE CASCADE,
    session_id INTEGER NOT NULL,
    first_atom INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    task TEXT NOT NULL,
    predicted TEXT NOT NULL,
    confidence REAL NOT NULL,
    probabilities BLOB NOT NULL,  -- a float for each task
    PRIMARY KEY (recognition_id, session_id, first_atom)
) WITHOUT ROWID;
INSERT INTO predictions VALUES(1,1,0,0,'one','one',0.81480634212493896484,X'2697503f67a33d3e');
INSERT INTO predictions VALUES(1,1,8,0,'one','one',0.81480634212493896484,X'2697503f67a33d3e');
INSERT INTO predictions VALUES(1,2,0,0,'two','two',0.81480634212493896484,X'67a33d3e2697503f');
INSERT INTO predictions VALUES(1,2,8,0,'two','two',0.81480634212493896484,X'67a33d3e2697503f');
INSERT INTO predictions VALUES(1,3,0,1,'one','one',0.81480634212493896484,X'2697503f67a33d3e');
INSERT INTO predictions VALUES(1,3,8,1,'one','one',0.81480634212493896484,X'2697503f67a33d3e');
INSERT INTO predictions VALUES(1,4,0,1,'two','two',0.81480634212493896484,X'67a33d3e2697503f');
INSERT INTO predictions VALUES(1,4,8,1,'two','two',0.81480634212493896484,X'67a33d3e2697503f');
CREATE TABLE prediction_scores (
    dataset_version TEXT NOT NULL REFERENCES "dataset_versions" ON DELETE CASCADE,
    options TEXT NOT NULL,    -- of `predict`, but for the model
    fold INTEGER NOT NULL,
    model TEXT NOT NULL,
    input TEXT NOT NULL,
    points INTEGER NOT NULL,
    top1 REAL NOT NULL,
    top2 REAL NOT NULL,
    top3 REAL NOT NULL,
    fit_seconds REAL NOT NULL,
    trees INTEGER,
    depth INTEGER,
    gaze_weight REAL,
    PRIMARY KEY (dataset_version, options, fold, model, input)
) WITHOUT ROWID;
CREATE TABLE summaries (
    session_id INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    made_with TEXT NOT NULL,
    summary TEXT NOT NULL
, subgoals_with TEXT NOT NULL DEFAULT 'rules');
INSERT INTO summaries VALUES(1,'rules','Type 8 characters.','rules');
INSERT INTO summaries VALUES(2,'rules','Type 8 characters.','rules');
INSERT INTO summaries VALUES(3,'rules','Type 8 characters.','rules');
INSERT INTO summaries VALUES(4,'rules','Type 8 characters.','rules');
INSERT INTO summaries VALUES(5,'rules','On trips, search for "Oslo", then book.','rules');
CREATE TABLE subgoals (
    session_id INTEGER NOT NULL REFERENCES summaries ON DELETE CASCADE,
    first_step INTEGER NOT NULL,
    last_step INTEGER NOT NULL,
    subgoal TEXT NOT NULL,
    steps INTEGER NOT NULL,   -- its actions, or else its input events
    PRIMARY KEY (session_id, first_step)
) WITHOUT ROWID;
INSERT INTO subgoals VALUES(1,1,16,'type 8 characters',16);
INSERT INTO subgoals VALUES(2,1,16,'type 8 characters',16);
INSERT INTO subgoals VALUES(3,1,16,'type 8 characters',16);
INSERT INTO subgoals VALUES(4,1,16,'type 8 characters',16);
INSERT INTO subgoals VALUES(5,1,1,'search for "Oslo"',1);
INSERT INTO subgoals VALUES(5,2,2,'book',1);
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search','search',0,'CREATE VIRTUAL TABLE search USING fts5(summary, subgoals, actions, place, tokenize = ''porter unicode61'')');
CREATE TABLE IF NOT EXISTS 'search_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO search_data VALUES(1,X'0513100301');
INSERT INTO search_data VALUES(10,X'0000000002010500000001060101');
INSERT INTO search_data VALUES(824633720833,X'000000b10230380108030101030108030101030108030101030108030101030104626f6f6b050e080101050102040107636861726163740108040101040108040101040108040101040108040101040103666f7205080501010301026f6e0502020203736c6f050e060101040102030106736561726368050e0401010201020201047468656e05020702037269700508030103020203797065010802010102010802010102010802010102010802010102041b0f210b070e11090b');
CREATE TABLE IF NOT EXISTS 'search_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO search_idx VALUES(6,X'',2);
CREATE TABLE IF NOT EXISTS 'search_content'(id INTEGER PRIMARY KEY, c0, c1, c2, c3);
INSERT INTO search_content VALUES(1,'Type 8 characters.','type 8 characters','','');
INSERT INTO search_content VALUES(2,'Type 8 characters.','type 8 characters','','');
INSERT INTO search_content VALUES(3,'Type 8 characters.','type 8 characters','','');
INSERT INTO search_content VALUES(4,'Type 8 characters.','type 8 characters','','');
INSERT INTO search_content VALUES(5,'On trips, search for "Oslo", then book.',replace('search for "Oslo"\nbook','\n',char(10)),replace('Search: Oslo\nBook','\n',char(10)),'trips');
CREATE TABLE IF NOT EXISTS 'search_docsize'(id INTEGER PRIMARY KEY, sz BLOB);
INSERT INTO search_docsize VALUES(1,X'03030000');
INSERT INTO search_docsize VALUES(2,X'03030000');
INSERT INTO search_docsize VALUES(3,X'03030000');
INSERT INTO search_docsize VALUES(4,X'03030000');
INSERT INTO search_docsize VALUES(5,X'07040301');
CREATE TABLE IF NOT EXISTS 'search_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO search_config VALUES('version',4);
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','intention_search','intention_search',0,'CREATE VIRTUAL TABLE intention_search USING fts5(intention, tokenize = ''porter unicode61'')');
CREATE TABLE IF NOT EXISTS 'intention_search_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO intention_search_data VALUES(1,X'0103');
INSERT INTO intention_search_data VALUES(10,X'000000000101010001010101');
INSERT INTO intention_search_data VALUES(137438953473,X'0000001f0230610502030107686f6c696461690502040104706c616e05020204060c');
CREATE TABLE IF NOT EXISTS 'intention_search_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO intention_search_idx VALUES(1,X'',2);
CREATE TABLE IF NOT EXISTS 'intention_search_content'(id INTEGER PRIMARY KEY, c0);
INSERT INTO intention_search_content VALUES(5,'Plan a holiday');
CREATE TABLE IF NOT EXISTS 'intention_search_docsize'(id INTEGER PRIMARY KEY, sz BLOB);
INSERT INTO intention_search_docsize VALUES(5,X'03');
CREATE TABLE IF NOT EXISTS 'intention_search_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO intention_search_config VALUES('version',4);
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search_uses','search_uses',0,'CREATE VIRTUAL TABLE search_uses USING fts5vocab(search, instance)');
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search_stems','search_stems',0,'CREATE VIRTUAL TABLE search_stems USING fts5vocab(search, row)');
CREATE TABLE embeddings (
    model TEXT NOT NULL,      -- a digest of its files
    text TEXT NOT NULL,
    vector BLOB NOT NULL,     -- 16-bit integers, of length 32,000
    session_id INTEGER NOT NULL,  -- one that has the text; the row goes with its summary
    PRIMARY KEY (model, text)
) WITHOUT ROWID;
CREATE TABLE pages (
    session_id INTEGER NOT NULL,
    file_id INTEGER NOT NULL,
    action INTEGER NOT NULL,  -- which of the session's actions was done on it, from 1
    elements TEXT NOT NULL,   -- in the page's order, a line each: role, tab, label
    chosen INTEGER,           -- the line of the one that was acted on, from 1
    PRIMARY KEY (session_id, action),
    FOREIGN KEY (session_id, file_id) REFERENCES "session_files" ON DELETE CASCADE
);
CREATE TABLE completed_runs (
    id INTEGER PRIMARY KEY,
    selection TEXT NOT NULL,  -- the digest of the sessions, as in dataset_versions
    kind TEXT NOT NULL,       -- which analysis
    settings TEXT NOT NULL,   -- JSON: [name, value] pairs, sorted by name
    UNIQUE (selection, kind, settings)
);
INSERT INTO completed_runs VALUES(1,'1074bd0a31dfaae87e1c96888a19f6589ac77cc2','recognition','[["encoding","bpe-300"],["features","activities,strokes,pauses"],["folds","5"],["modality","keyboard"],["model","linear"],["window","8"]]');
CREATE TABLE manual_labels (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    key TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (session_id, key)
) WITHOUT ROWID;
INSERT INTO manual_labels VALUES(5,'phase');
CREATE TABLE detached_labels (
    identity TEXT NOT NULL,   -- of session_files.identity
    start_us INTEGER,         -- where the labelled piece began; NULL for a whole session's label
    key TEXT NOT NULL,
    value TEXT
);
CREATE TABLE detached_summaries (
    identity TEXT NOT NULL,
    action_digest TEXT NOT NULL,
    file_id INTEGER,          -- the import that detached it; NULL for `split`
    made_with TEXT NOT NULL,
    summary TEXT NOT NULL,
    subgoals_with TEXT NOT NULL,
    subgoals TEXT NOT NULL,   -- JSON: [first action, last action, sub-goal, steps] for each
    actions TEXT NOT NULL,    -- as in the table `search`
    PRIMARY KEY (identity, action_digest)
);
CREATE TABLE dropped_sessions (
    first_identity TEXT NOT NULL,  -- the same in all the rows of one session
    identity TEXT NOT NULL,
    participant TEXT NOT NULL,
    path TEXT,
    ordinal INTEGER,          -- these three as in `session_files`
    digest INTEGER,
    start_us INTEGER,
    end_us INTEGER            -- set only for a piece of a split session: the rest may be imported
);
INSERT INTO dropped_sessions VALUES('23eee92ae36aeffebe31fc21fc1a20e6e55206d4c78bee902a6451c0db339c08','23eee92ae36aeffebe31fc21fc1a20e6e55206d4c78bee902a6451c0db339c08','77af778b51abd4a3c51c5ddd97204a9c3ae614ebccb75a606c3b6865aed6744e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO dropped_sessions VALUES('23eee92ae36aeffebe31fc21fc1a20e6e55206d4c78bee902a6451c0db339c08','23eee92ae36aeffebe31fc21fc1a20e6e55206d4c78bee902a6451c0db339c08','77af778b51abd4a3c51c5ddd97204a9c3ae614ebccb75a606c3b6865aed6744e','a9a330bd4758ee603e55f811d211391f7fbe27f8ac5a950610cf7a54ba28a4d5',0,2708864178312996474,0,NULL);
CREATE TABLE changes (id INTEGER PRIMARY KEY, command TEXT NOT NULL);
INSERT INTO changes VALUES(1,'label');
CREATE TABLE changed_labels (
    id INTEGER PRIMARY KEY,
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    key TEXT NOT NULL,
    old_value TEXT,
    was_manual INTEGER NOT NULL,
    piece_start_us INTEGER    -- only while an import has joined the piece to the others
);
INSERT INTO changed_labels VALUES(1,1,5,'phase',NULL,0,NULL);
CREATE TABLE changed_attributes (
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    old_participant TEXT NOT NULL,
    new_participant TEXT,     -- NULL if that participant had the attribute already
    key TEXT NOT NULL,
    value TEXT NOT NULL
);
CREATE TABLE changed_pieces (
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,  -- the piece
    whole INTEGER NOT NULL,   -- the id of the session that was split
    old_name TEXT NOT NULL,
    old_idle_us INTEGER
);
CREATE TABLE event_blocks (
    id INTEGER PRIMARY KEY,   -- session id * 2^32 + the step of the first event, from 1
    file_id INTEGER,
    steps INTEGER,            -- the number of events
    base_us INTEGER,
    events TEXT
);
INSERT INTO event_blocks VALUES(4294967297,1,16,0,'[[0,0,"a"],[100000,1,"a"],[200000,0,"b"],[300000,1,"b"],[400000,0,"a"],[500000,1,"a"],[600000,0,"b"],[700000,1,"b"],[800000,0,"a"],[900000,1,"a"],[1000000,0,"b"],[1100000,1,"b"],[1200000,0,"a"],[1300000,1,"a"],[1400000,0,"b"],[1500000,1,"b"]]');
INSERT INTO event_blocks VALUES(8589934593,1,16,0,'[[0,0,"c"],[100000,1,"c"],[200000,0,"d"],[300000,1,"d"],[400000,0,"c"],[500000,1,"c"],[600000,0,"d"],[700000,1,"d"],[800000,0,"c"],[900000,1,"c"],[1000000,0,"d"],[1100000,1,"d"],[1200000,0,"c"],[1300000,1,"c"],[1400000,0,"d"],[1500000,1,"d"]]');
INSERT INTO event_blocks VALUES(12884901889,1,16,0,'[[0,0,"a"],[100000,1,"a"],[200000,0,"b"],[300000,1,"b"],[400000,0,"a"],[500000,1,"a"],[600000,0,"b"],[700000,1,"b"],[800000,0,"a"],[900000,1,"a"],[1000000,0,"b"],[1100000,1,"b"],[1200000,0,"a"],[1300000,1,"a"],[1400000,0,"b"],[1500000,1,"b"]]');
INSERT INTO event_blocks VALUES(17179869185,1,16,0,'[[0,0,"c"],[100000,1,"c"],[200000,0,"d"],[300000,1,"d"],[400000,0,"c"],[500000,1,"c"],[600000,0,"d"],[700000,1,"d"],[800000,0,"c"],[900000,1,"c"],[1000000,0,"d"],[1100000,1,"d"],[1200000,0,"c"],[1300000,1,"c"],[1400000,0,"d"],[1500000,1,"d"]]');
INSERT INTO event_blocks VALUES(21474836481,2,2,0,'[[0,7,"type",null,null,null,"searchbox","Search","Oslo"],[2400000,7,"click",null,null,null,"button","Book"]]');
CREATE TABLE attribute_sets (id INTEGER PRIMARY KEY, pairs TEXT NOT NULL);
INSERT INTO attribute_sets VALUES(5,'{"phase":"pilot"}');
CREATE TABLE session_sets (session_id INTEGER PRIMARY KEY, set_id INTEGER NOT NULL);
INSERT INTO session_sets VALUES(5,5);
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    participant TEXT NOT NULL,
    task TEXT,
    interface TEXT,
    domain TEXT,
    subdomain TEXT,
    intention TEXT,
    screen_width REAL,
    screen_height REAL,
    -- These are totals over the session's rows of session_files.
    events INTEGER NOT NULL DEFAULT 0,
    key_events INTEGER NOT NULL DEFAULT 0,
    mouse_events INTEGER NOT NULL DEFAULT 0,
    scrolls INTEGER NOT NULL DEFAULT 0,
    actions INTEGER NOT NULL DEFAULT 0,
    gaze_samples INTEGER NOT NULL DEFAULT 0,
    start_us INTEGER,
    duration_ms REAL,
    UNIQUE (session, participant)
);
INSERT INTO sessions VALUES(1,'ann-one','ann','one',NULL,NULL,NULL,NULL,NULL,NULL,16,16,0,0,0,0,0,1500.0);
INSERT INTO sessions VALUES(2,'ann-two','ann','two',NULL,NULL,NULL,NULL,NULL,NULL,16,16,0,0,0,0,0,1500.0);
INSERT INTO sessions VALUES(3,'bob-one','bob','one',NULL,NULL,NULL,NULL,NULL,NULL,16,16,0,0,0,0,0,1500.0);
INSERT INTO sessions VALUES(4,'bob-two','bob','two',NULL,NULL,NULL,NULL,NULL,NULL,16,16,0,0,0,0,0,1500.0);
INSERT INTO sessions VALUES(5,'visit','ann',NULL,'trips',NULL,NULL,'Plan a holiday',NULL,NULL,2,0,0,0,2,0,0,2400.0);
CREATE TABLE session_files (
    session_id INTEGER NOT NULL,
    file_id INTEGER NOT NULL,
    ordinal INTEGER NOT NULL, -- which of the file's sessions this is
    identity TEXT NOT NULL,   -- its participant and name as imported
    digest INTEGER NOT NULL,
    key_events INTEGER NOT NULL,
    mouse_events INTEGER NOT NULL,
    scrolls INTEGER NOT NULL,
    actions INTEGER NOT NULL,
    gaze_samples INTEGER NOT NULL,
    start_us INTEGER,
    end_us INTEGER,
    x_min REAL, x_max REAL, y_min REAL, y_max REAL,  -- of the mouse
    idle_us INTEGER,          -- in a piece of a split session: the idle time at which it was cut
    detail_digest INTEGER,    -- of the events' properties
    other_names INTEGER, visits INTEGER, visits_key INTEGER,          -- 1 if the session's names may differ from the identity
    PRIMARY KEY (session_id, file_id)
) WITHOUT ROWID;
INSERT INTO session_files VALUES(1,1,0,'3 annann-one',-1416408582142983174,16,0,0,0,0,0,1500000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO session_files VALUES(2,1,1,'3 annann-two',1886446024477757431,16,0,0,0,0,0,1500000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO session_files VALUES(3,1,2,'3 bobbob-one',-1416408582142983174,16,0,0,0,0,0,1500000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO session_files VALUES(4,1,3,'3 bobbob-two',1886446024477757431,16,0,0,0,0,0,1500000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO session_files VALUES(5,2,0,'3 annvisit',3816913394829833080,0,0,0,2,0,0,2400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE logins (
    session_id INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    anonymous_id TEXT NOT NULL
);
CREATE TABLE abridged_summaries (session_id INTEGER PRIMARY KEY REFERENCES summaries ON DELETE CASCADE);
CREATE TABLE action_log (
    id INTEGER PRIMARY KEY,   -- the array's number * 2^32 + the piece's
    bytes BLOB NOT NULL
);
CREATE TABLE goals (
    session_id INTEGER PRIMARY KEY,
    goal TEXT NOT NULL,       -- g1 has the most sessions
    name TEXT NOT NULL,
    route INTEGER,            -- the same for sessions that take the same route
    reached INTEGER           -- whether named events came to the goal's own event, if it has one
);
CREATE TABLE goal_runs (
    command TEXT NOT NULL,
    encoder TEXT NOT NULL,    -- a digest of its files; empty if none was used
    compared_by TEXT NOT NULL,
    threshold REAL,           -- null if there were only named events
    is_current INTEGER NOT NULL
);
CREATE TABLE goal_edits (
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    name TEXT NOT NULL,
    last_session INTEGER NOT NULL
);
CREATE TABLE atoms (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    modality TEXT NOT NULL,
    length INTEGER NOT NULL,
    names BLOB NOT NULL,      -- each ends in NUL
    codes BLOB NOT NULL,      -- packed numbers into names
    states BLOB NOT NULL,     -- a byte for each atom, without the zeros at the end
    PRIMARY KEY (session_id, modality)
);
INSERT INTO atoms VALUES(1,'keyboard',16,X'4b6579446f776e5f61004b657955705f61004b6579446f776e5f62004b657955705f6200',X'00010203000102030001020300010203',X'');
INSERT INTO atoms VALUES(2,'keyboard',16,X'4b6579446f776e5f63004b657955705f63004b6579446f776e5f64004b657955705f6400',X'00010203000102030001020300010203',X'');
INSERT INTO atoms VALUES(3,'keyboard',16,X'4b6579446f776e5f61004b657955705f61004b6579446f776e5f62004b657955705f6200',X'00010203000102030001020300010203',X'');
INSERT INTO atoms VALUES(4,'keyboard',16,X'4b6579446f776e5f63004b657955705f63004b6579446f776e5f64004b657955705f6400',X'00010203000102030001020300010203',X'');
CREATE TABLE applied_vocabularies (
    modality TEXT PRIMARY KEY,
    name TEXT NOT NULL,       -- of the file
    content TEXT NOT NULL
);
INSERT INTO applied_vocabularies VALUES('keyboard','w6.json',replace('{"format": "actlex vocabulary", "version": 1, "modality": "keyboard", "activities": [\n{"id": "k1", "left": "KeyDown_a", "right": "KeyUp_a", "count": 8, "description": "type \"a\""},\n{"id": "k2", "left": "KeyDown_b", "right": "KeyUp_b", "count": 8, "description": "type \"b\""},\n{"id": "k3", "left": "KeyDown_c", "right": "KeyUp_c", "count": 8, "description": "type \"c\""},\n{"id": "k4", "left": "KeyDown_d", "right": "KeyUp_d", "count": 8, "description": "type \"d\""},\n{"id": "k5", "left": 1, "right": 2, "count": 8, "description": "type \"ab\""},\n{"id": "k6", "left": 3, "right": 4, "count": 8, "description": "type \"cd\""},\n{"id": "k7", "left": 5, "right": 5, "count": 4, "description": "type \"abab\""},\n{"id": "k8", "left": 6, "right": 6, "count": 4, "description": "type \"cdcd\""},\n{"id": "k9", "left": 7, "right": "End", "count": 2, "description": "type \"abab\", then stop"},\n{"id": "k10", "left": 7, "right": 9, "count": 2, "description": "type \"abababab\", then stop"},\n{"id": "k11", "left": 8, "right": "End", "count": 2, "description": "type \"cdcd\", then stop"},\n{"id": "k12", "left": 8, "right": 11, "count": 2, "description": "type \"cdcdcdcd\", then stop"}\n], "checksum": "1ba029f3345a391459b5227d8fb554736e66e7ad4f11729548ca3ce923a47d40"}\n','\n',char(10)));
CREATE TABLE areas (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    outline TEXT NOT NULL,    -- a polygon: "x,y x,y x,y"
    start_ms REAL,
    end_ms REAL,
    image TEXT
);
INSERT INTO areas VALUES(1,'logo','0,0 200,0 200,100 0,100',NULL,NULL,NULL);
CREATE TABLE area_conditions (
    area_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (area_id, key)
) WITHOUT ROWID;
INSERT INTO area_conditions VALUES(1,'task','one');
CREATE TABLE area_settings (
    in_fractions INTEGER NOT NULL,
    detector TEXT NOT NULL,
    px_per_degree REAL,
    screen_mm REAL,
    distance_mm REAL
);
INSERT INTO area_settings VALUES(0,'peaks',40.0,NULL,NULL);
CREATE TABLE images (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE activity_profiles (
    vocabulary_id INTEGER NOT NULL REFERENCES vocabularies ON DELETE CASCADE,
    symbol INTEGER NOT NULL,
    occurrences INTEGER NOT NULL,
    participants INTEGER NOT NULL, -- in whose sessions it occurs
    profile BLOB,                  -- its neighbours and its rates by task, as a GVariant
    PRIMARY KEY (vocabulary_id, symbol)
) WITHOUT ROWID;
CREATE INDEX files_by_path ON files (path);
CREATE INDEX files_by_digest ON files (digest);
CREATE INDEX cohorts_by_session ON "dataset_sessions" (session_id);
CREATE INDEX embeddings_by_session ON embeddings (session_id);
CREATE TRIGGER summary_made AFTER INSERT ON summaries BEGIN
    UPDATE settings SET value = random() WHERE key = 'stamp';
END;
CREATE TRIGGER summary_forgotten AFTER DELETE ON summaries BEGIN
    DELETE FROM search WHERE rowid = old.session_id;
    DELETE FROM intention_search WHERE rowid = old.session_id;
    DELETE FROM embeddings WHERE session_id = old.session_id;
END;
CREATE TRIGGER dataset_version_deleted AFTER DELETE ON dataset_versions BEGIN
    DELETE FROM completed_runs WHERE selection = old.digest;
END;
CREATE INDEX detached_labels_by_identity ON detached_labels (identity);
CREATE INDEX dropped_by_identity ON dropped_sessions (identity);
CREATE INDEX dropped_by_digest ON dropped_sessions (digest);
CREATE INDEX dropped_by_participant ON dropped_sessions (participant, start_us);
CREATE INDEX dropped_by_session ON dropped_sessions (first_identity);
CREATE INDEX changed_labels_by_session ON changed_labels (session_id);
CREATE INDEX changed_attributes_by_session ON changed_attributes (session_id);
CREATE INDEX changed_pieces_by_session ON changed_pieces (session_id);
CREATE INDEX logins_by_device ON logins (anonymous_id);
CREATE INDEX sessions_by_task ON sessions (task) WHERE task IS NOT NULL;
CREATE INDEX sessions_without_screen ON sessions (participant) WHERE mouse_events > 0 AND screen_width IS NULL;
CREATE INDEX session_files_by_identity ON session_files (identity) WHERE other_names;
CREATE TRIGGER session_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM session_files WHERE session_id = old.id;
    DELETE FROM event_blocks WHERE id BETWEEN old.id << 32 AND (old.id << 32) + 0xffffffff;
    DELETE FROM session_sets WHERE session_id = old.id;
    DELETE FROM embeddings WHERE session_id = old.id;
END;
CREATE TRIGGER attribute_set_left AFTER DELETE ON session_sets BEGIN
    INSERT OR IGNORE INTO settings VALUES ('unused_attribute_sets', 1);
END;
CREATE TRIGGER session_names_changed AFTER UPDATE OF session, participant ON sessions
WHEN (old.session, old.participant) <> (new.session, new.participant) BEGIN
    UPDATE session_files SET other_names = 1 WHERE session_id = new.id;
END;
CREATE TRIGGER session_relabelled AFTER UPDATE OF task, participant, screen_width, screen_height ON sessions
WHEN (old.task, old.participant, old.screen_width, old.screen_height)
     IS NOT (new.task, new.participant, new.screen_width, new.screen_height) BEGIN
    DELETE FROM dataset_versions WHERE digest IN (SELECT dataset_version FROM dataset_sessions WHERE session_id = old.id);
END;
CREATE TRIGGER intention_restated AFTER UPDATE OF intention ON sessions BEGIN
    DELETE FROM intention_search WHERE rowid = new.id;
    INSERT INTO intention_search (rowid, intention)
    SELECT session_id, new.intention FROM summaries WHERE session_id = new.id AND new.intention IS NOT NULL;
END;
CREATE TRIGGER session_file_deleted AFTER DELETE ON session_files BEGIN
    DELETE FROM dataset_versions WHERE digest IN (
        SELECT dataset_version FROM dataset_sessions WHERE session_id = old.session_id);
    DELETE FROM files WHERE id = old.file_id AND NOT EXISTS (SELECT 1 FROM session_files WHERE file_id = old.file_id);
END;
CREATE TRIGGER session_file_reassigned AFTER UPDATE OF file_id ON session_files BEGIN
    UPDATE pages SET file_id = new.file_id WHERE session_id = old.session_id AND file_id = old.file_id;
    DELETE FROM files WHERE id = old.file_id AND NOT EXISTS (SELECT 1 FROM session_files WHERE file_id = old.file_id);
END;
CREATE VIEW session_attributes AS
SELECT session_id, CAST(pair.key AS TEXT) COLLATE NOCASE AS key, CAST(pair.value AS TEXT) AS value
FROM session_sets CROSS JOIN attribute_sets AS a ON a.id = set_id CROSS JOIN json_each(a.pairs) AS pair;
CREATE VIEW attributes AS
SELECT session_id, key, value FROM session_attributes
UNION ALL
SELECT s.id, p.key, p.value
FROM sessions AS s JOIN participant_attributes AS p USING (participant)
WHERE NOT EXISTS (SELECT 1 FROM session_attributes WHERE session_id = s.id AND key = p.key);
CREATE VIEW events AS
SELECT s.id AS session_id, (b.id & 0xffffffff) + e.key AS step,
       coalesce(json_extract(e.value, '$[12]'), b.file_id) AS file_id,
       b.base_us + json_extract(e.value, '$[0]') AS time_us,
       CASE json_extract(e.value, '$[1]') WHEN 0 THEN 'keydown' WHEN 1 THEN 'keyup' WHEN 2 THEN 'mousemove'
           WHEN 3 THEN 'mousedown' WHEN 4 THEN 'mouseup' WHEN 5 THEN 'click' WHEN 6 THEN 'scroll'
           WHEN 7 THEN 'action' WHEN 8 THEN 'gaze' END AS kind,
       CAST(json_extract(e.value, '$[2]') AS TEXT) AS name,
       CAST(json_extract(e.value, '$[3]') AS REAL) AS x,
       CAST(json_extract(e.value, '$[4]') AS REAL) AS y,
       CAST(json_extract(e.value, '$[6]') AS TEXT) AS role,
       CAST(json_extract(e.value, '$[7]') AS TEXT) AS label,
       CAST(json_extract(e.value, '$[8]') AS TEXT) AS value,
       CAST(json_extract(e.value, '$[9]') AS REAL) AS target_size,
       CAST(json_extract(e.value, '$[10]') AS REAL) AS target_x,
       CAST(json_extract(e.value, '$[11]') AS REAL) AS target_y,
       json_extract(e.value, '$[5]') AS properties
FROM sessions AS s NOT INDEXED CROSS JOIN event_blocks AS b NOT INDEXED  -- the planner underrates this range
ON b.id BETWEEN s.id << 32 AND (s.id << 32) + 0xffffffff CROSS JOIN json_each(b.events) AS e
;
CREATE VIEW timeline AS
SELECT s.id AS session_id, s.session, s.participant, s.task, e.step, (e.time_us - s.start_us) / 1000.0 AS time_ms,
       e.kind, e.name, e.x, e.y, e.role, e.label, e.value, e.target_size, e.target_x, e.target_y
FROM sessions AS s CROSS JOIN events AS e ON e.session_id = s.id;
CREATE VIEW properties AS
SELECT e.session_id, e.step, e.name, json_extract(f.property_keys, '$[' || p.key || ']') COLLATE NOCASE AS key, p.value
FROM events AS e CROSS JOIN json_each(e.properties) AS p CROSS JOIN files AS f ON f.id = e.file_id
WHERE p.value <> '';
CREATE VIEW imported_sessions AS
SELECT session_id, file_id, ordinal, p.digest, p.detail_digest,
       p.key_events + p.mouse_events + p.scrolls + p.actions - coalesce(p.visits, 0) + p.gaze_samples AS events,
       idle_us, identity, path, task, s.start_us AS session_start_us, session, participant, other_names
FROM session_files AS p JOIN files AS f ON f.id = file_id JOIN sessions AS s ON s.id = session_id;
CREATE INDEX sessions_by_participant ON sessions (participant);
CREATE INDEX session_files_by_file ON session_files (file_id, ordinal);
PRAGMA writable_schema=OFF;
COMMIT;
PRAGMA application_id = 1097026680;
PRAGMA user_version = 7;
