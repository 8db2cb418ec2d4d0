"""The read model: the stream of decisions, turned into what users read.

`Catalog` writes it to SQLite, `Reader` summarises it, and `files` writes it out. `ServerCatalog`
and `Queries` add what only a server needs: the stories' text, an index and a log of changes.

A search is parsed by `syntax` and answered by `search`, from the `index` of the stories' `tokens`,
the `glossary` for the other language, and `entity_search` over the stream's `names`.
"""
