"""Files as other tools save them."""

import io
import zipfile


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def parquet(records):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), content := io.BytesIO())
    return content.getvalue()


def warc_record(url, body, content_type="text/html", status="200 OK"):
    block = f"HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\n\r\n".encode() + body
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
        f"WARC-Date: 2025-10-01T00:00:00Z\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def rss(*items, channel="<title>Coast Herald</title>"):
    """Each item is a dict of its elements."""
    elements = ("".join(f"<{tag}>{text}</{tag}>" for tag, text in item.items()) for item in items)
    body = "".join(f"<item>{item}</item>\n" for item in elements)
    return f'<rss version="2.0"><channel>{channel}\n{body}</channel></rss>'
