-- A catalog as format version 1 has it. Every later Firesteel must open it, so never change this file.
PRAGMA application_id = 1179866188;
PRAGMA user_version = 1;
CREATE TABLE objects (kind TEXT, database TEXT, name TEXT, definition TEXT NOT NULL, folder TEXT UNIQUE,
  PRIMARY KEY (kind, database, name));
CREATE TABLE folder_moves (source TEXT NOT NULL, target TEXT NOT NULL);

INSERT INTO objects VALUES
('database', '', 'default', '{"comment":"default database","properties":{},"location":""}', NULL),
('database', '', 'shop', '{"comment":"ours","properties":{"tier":"1"},"location":""}', NULL),
('table', 'shop', 'sales', '{"kind":"MANAGED","schema":{"type":"struct","fields":[
  {"name":"amount","type":"integer","nullable":true,"metadata":{"CURRENT_DEFAULT":"7"}},
  {"name":"day","type":"integer","nullable":true,"metadata":{}}]},
  "comment":"all","properties":{},"created_micros":1,
  "storage":{"format":"csv","options":[["sep",";"]],"location":"","partition_columns":["day"],"partitions":[["9"]],
  "bucket_count":0,"bucket_columns":[],"sort_columns":[],"cluster_columns":null},
  "statistics":{"rows":1,"columns":{}}}', 'shop.db/sales'),
('table', 'shop', 'totals', '{"kind":"VIEW","schema":{"type":"struct","fields":[
  {"name":"total","type":"long","nullable":true,"metadata":{}}]},
  "comment":null,"properties":{},"created_micros":2,
  "view":{"text":"SELECT sum(twice(amount)) AS total FROM sales","query_columns":["total"],"schema_mode":"COMPENSATION",
  "settings":{"spark.firesteel.internal.currentDatabase":"shop","spark.firesteel.internal.inPermanentView":"true"}}}', NULL),
('function', 'shop', 'twice', '{"text":"(x INT) RETURN x * 2","result":{"type":"struct","fields":[
  {"name":"result","type":"integer","nullable":true,"metadata":{}}]},
  "settings":{"spark.firesteel.internal.currentDatabase":"shop","spark.firesteel.internal.inPermanentView":"true"}}', NULL);
