"""The account file, version 1. Later releases must open it, so never edit these statements.

Requests are not stored, and no note in `steps` quotes a memory: the only copies of a memory's text
are its row, its chunk and its undo records, and deleting the row takes the others with it.
"""

APPLICATION_ID = 0x6D73696D  # "msim"
VERSION = 1
GLOBAL = "global"
DEFAULT_ASSISTANT = "Assistant"

STATEMENTS = [
    """CREATE TABLE settings (
        name TEXT PRIMARY KEY,
        value TEXT NOT NULL  -- JSON; a setting with no row has its default
    )""",
    """CREATE TABLE scopes (
        name TEXT PRIMARY KEY,
        kind TEXT NOT NULL,  -- global, project or local
        saving INTEGER NOT NULL DEFAULT 1
    )""",
    """CREATE TABLE assistants (
        name TEXT PRIMARY KEY,
        access TEXT NOT NULL,  -- full, read-only or off
        home TEXT NOT NULL REFERENCES scopes,  -- global, or a local scope
        link TEXT REFERENCES scopes,
        paired_with TEXT REFERENCES assistants
    )""",
    """CREATE TABLE chats (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        title TEXT,
        scope TEXT NOT NULL REFERENCES scopes,
        assistant TEXT NOT NULL REFERENCES assistants,
        created REAL NOT NULL  -- Unix seconds, like every time here
    )""",
    """CREATE TABLE turns (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
        question TEXT NOT NULL,
        reply TEXT,  -- NULL when no model replied
        created REAL NOT NULL
    )""",
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
        name TEXT NOT NULL,
        text TEXT NOT NULL
    )""",
    """CREATE TABLE memories (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        scope TEXT NOT NULL REFERENCES scopes,
        key TEXT NOT NULL,  -- a new fact replaces the latest in its scope with the same key
        text TEXT NOT NULL,
        tags TEXT NOT NULL DEFAULT '[]',  -- JSON
        category TEXT,
        verified INTEGER NOT NULL DEFAULT 0,
        origin TEXT NOT NULL,  -- asked, unasked, added or imported
        created REAL NOT NULL,
        updated REAL NOT NULL
    )""",
    """CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
        kind TEXT NOT NULL,  -- search, store, update, forget, decline or notice
        note TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE undo_records (
        step INTEGER PRIMARY KEY REFERENCES steps ON DELETE CASCADE,
        memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
        new_text TEXT NOT NULL,
        old_text TEXT,  -- this and the next two are NULL when the step added the memory
        old_verified INTEGER,
        old_origin TEXT
    )""",
    """CREATE TABLE chunks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,  -- the text of an id never changes
        memory INTEGER REFERENCES memories ON DELETE CASCADE,
        turn INTEGER REFERENCES turns ON DELETE CASCADE,
        file INTEGER REFERENCES files ON DELETE CASCADE,
        role TEXT,  -- for a turn: user or assistant
        text TEXT NOT NULL,
        model TEXT,  -- the name of the embedding model that made the vector
        vector BLOB,  -- little-endian 16-bit floats
        CHECK ((memory IS NOT NULL) + (turn IS NOT NULL) + (file IS NOT NULL) = 1)
    )""",
    "CREATE INDEX turns_by_chat ON turns (chat)",
    "CREATE INDEX files_by_chat ON files (chat)",
    "CREATE INDEX memories_by_key ON memories (key)",
    "CREATE INDEX steps_by_turn ON steps (turn)",
    "CREATE INDEX undo_by_memory ON undo_records (memory)",
    "CREATE INDEX chunks_by_memory ON chunks (memory, model)",
    "CREATE INDEX chunks_by_turn ON chunks (turn)",
    "CREATE INDEX chunks_by_file ON chunks (file)",
    f"INSERT INTO scopes (name, kind) VALUES ('{GLOBAL}', 'global')",
    f"INSERT INTO assistants VALUES ('{DEFAULT_ASSISTANT}', 'full', '{GLOBAL}', NULL, NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
]
