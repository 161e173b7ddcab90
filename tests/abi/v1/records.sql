PRAGMA application_id = 1885696614;
PRAGMA user_version = 1;
CREATE TABLE records (line INTEGER, op TEXT, time_ms REAL, name TEXT);
INSERT INTO records VALUES (2, 'matmul', 1.0, NULL), (3, 'matmul', 2.0, NULL), (4, 'reorder', 4.0, NULL);
