-- Format 3: a part is found at once among many with equal events, as the cases of a process log are.

DROP INDEX parts_by_digest;
CREATE INDEX parts_by_digest ON parts (digest, identity);
