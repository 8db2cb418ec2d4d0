"""The web page, as a program other than a browser sees it."""

from http.client import HTTPConnection
from urllib.parse import urlencode


def page_of(gateway):
    """The address of the page of a process that `Stack.serve` started."""
    return f"http://127.0.0.1:{int(gateway.address.rpartition(':')[2]) + 1}"


def fetch(page, path, form=None, **headers):
    """The response, with its `text`. Redirections are not followed."""
    connection = HTTPConnection(page.removeprefix("http://"), timeout=240)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if form is not None:
        headers["Content-Type"] = "application/x-www-form-urlencoded"
    connection.request("GET" if form is None else "POST", path, form and urlencode(form), headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response
