; No grammar reads all of SQL's dialects, so `sql.py` scans its statements. This is what the call graph needs to know.
;; files: .sql .psql .pgsql .mysql .tsql .ddl .pls .plsql .pks .pkb
;; traits: global-functions
