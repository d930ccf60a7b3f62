"""The tables of homewatt.db. Append a migration to change them; never edit a released one."""

MIGRATIONS = [
    [
        """CREATE TABLE records (
            service TEXT NOT NULL,
            partition TEXT NOT NULL,
            key TEXT NOT NULL,
            body TEXT NOT NULL,
            version INTEGER NOT NULL,
            PRIMARY KEY (service, partition, key)
        )""",
        """CREATE TABLE queue (
            position INTEGER PRIMARY KEY AUTOINCREMENT,
            service TEXT NOT NULL,
            envelope TEXT NOT NULL,
            visible_at_s REAL NOT NULL DEFAULT 0,
            attempts INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX queue_by_service ON queue (service, position)",
    ]
]
