"""Invented stories in TDT's tokenised form."""


def newswire(text):
    return "".join(f"<W recid={n}> {word}\n" for n, word in enumerate(text.split(), 1))


def broadcast(script):
    """A number in the script is a silence of that many seconds."""
    lines, time, recid = [], 10.0, 0
    for word in script.split():
        if word[0].isdigit():
            lines.append(f"<X Bsec={time:.2f} Dur={word} Conf=NA>\n")
            time += float(word)
        else:
            recid += 1
            lines.append(f"<W recid={recid} Bsec={time:.2f} Dur=0.30 Clust=1 Conf=0.9> {word}\n")
            time += 0.3
    return "".join(lines)


def boundaries(lengths):
    lines, last = [], 0
    for docno, length in lengths.items():
        lines.append(
            f"<BOUNDARY docno={docno} doctype=NEWS Brecid={last + 1} Erecid={last + length}>\n"
        )
        last += length
    return "".join(lines)


def write_source(folder, name, stories):
    """A tokenised file of `stories`, by id, with its boundaries beside it."""
    (folder / name).write_text(newswire(" ".join(stories.values())), "utf-8")
    lengths = {docno: len(text.split()) for docno, text in stories.items()}
    (folder / f"{name}_bnd").write_text(boundaries(lengths))
    return folder / name
