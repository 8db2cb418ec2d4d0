"""The read model: the stream of decisions, folded into what users read.

`Catalog` writes it to SQLite, `Reader` summarises it, and `files` writes it out. `ServerCatalog`
and `Queries` add what only a server needs: the stories' text, an index and a log of changes.
"""
