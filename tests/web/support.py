"""A small class with written answers, a real server for it, and a client that fills in forms."""

import base64
import contextlib
import html
import io
import json
import re
import subprocess
import threading
from html.parser import HTMLParser

from PIL import Image
from werkzeug.serving import make_server

from autograder.gradebook.folder import GradingFolder
from autograder.web.app import create_app
from autograder.web.comparer import Comparer
from autograder.web.updater import FileUpdater
from tests.support import COMMAND, ROOT, TINY_MASTER, cell, edit

TOKEN = "a-token-for-the-tests"
ATTACK = "<img src=x onerror=alert(1)>\"'"
HOSTILE = "student-z <b onmouseover=alert(1)> &amp; #1?"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"><script>alert(1)</script></svg>'


def in_base64(data):
    return base64.b64encode(data).decode()


def notebook(answer, *edits, after=()):
    code = edit(TINY_MASTER.partition("# %% [markdown]\n# Why")[0], *edits)
    prose = "Why is $2x$ even?", f"**Answer (why):**\n\n{answer}"
    return json.dumps({"cells": [cell(code), *(cell(text, "markdown") for text in prose), *after]})


def hostile_notebook():
    Image.new("RGB", (700, 20)).save(png := io.BytesIO(), "PNG")
    pictures = {"image/png": in_base64(png.getvalue())}, {"image/svg+xml": SVG}, {"text/html": SVG}
    outputs = [{"output_type": "display_data", "data": data} for data in pictures]
    outputs.append({"output_type": "stream", "name": "stdout", "text": f"printed {ATTACK}"})
    answer = (
        f"Since $\\frac{{2x}}{{2}} = x$. <script>alert(1)</script> [a](javascript:alert(1)) {SVG} "
        f"![b](data:image/svg+xml;base64,{in_base64(SVG.encode())}) "
        f"![c](data:image/png;base64,{in_base64(SVG.encode())}) {'w' * 200}"
    )
    crash = f"raise ValueError({ATTACK!r})  # </pre><script>alert(1)</script>"
    plot = {**cell("plt.plot(x)"), "outputs": outputs}
    return notebook(answer, "return 2 * x", crash, after=[plot])


def submissions():
    """Eight students, whose answers make six groups: c and d are identical, e and f are blank."""
    return {
        "student-a.ipynb": notebook("It is a multiple of two."),
        "student-b.ipynb": notebook("Halving it leaves no remainder.", "2 * x", "3 * x"),
        "student-c.ipynb": notebook("It just is."),
        "student-d.ipynb": notebook("It just is.", "np.sum(double(x))", "np.sum(double(x)"),
        "student-e.ipynb": notebook("", "return 2 * x", "while True: pass"),
        "student-f.ipynb": notebook(
            "",
            "return 2 * x",
            "raise NotImplementedError",
            "return np.sum(double(x))",
            "raise NotImplementedError",
        ),
        "student-g.ipynb": notebook("Two divides it."),
        f"{HOSTILE}.ipynb": hostile_notebook(),
    }


def scores(out, subject="why"):
    """Each known score in the store, by the letter after `student-`."""
    with GradingFolder(out).open() as store:
        found = store.gradebook().scores().items()
    return {id[8]: each[subject] for id, each in found if each[subject] is not None}


@contextlib.contextmanager
def running_server(out):
    """Yield the process of `autograder serve`, and the address that it prints."""
    command = [*COMMAND, "serve", str(out), "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()


@contextlib.contextmanager
def serving(out):
    """Serve a folder from this process, which starts sooner, and yield the address."""
    server = make_server("127.0.0.1", 0, app_of(out), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}/?token={TOKEN}"
    finally:
        server.shutdown()


class Page(HTMLParser):
    """A response's text, and its forms with the values that a browser would send."""

    def __init__(self, client, response):
        super().__init__()
        self.client, self.status, self.html = client, response.status_code, response.text
        self.url, self.forms, self._words = response.request.full_path, {}, []
        self.feed(response.text.partition("<body>")[2].partition("<dialog")[0])
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self._form = attributes.get("id")
            self.forms[self._form] = attributes.get("action"), {}
        elif tag in ("input", "textarea") and "name" in attributes:
            self._field = attributes["name"]
            if attributes.get("type") != "checkbox" or "checked" in attributes:
                fields = self.forms[attributes.get("form", self._form)][1]
                fields.setdefault(self._field, []).append(attributes.get("value") or "")

    def handle_data(self, data):
        if self.lasttag == "textarea" and data.strip() and self.forms:
            self.forms[self._form][1][self._field] = [data]
        self._words.append(data)

    def send(self, form, action="", headers=None, **typed):
        """Submit the first form whose id starts with `form`, and return the page that follows."""
        url, fields = next(found for id, found in self.forms.items() if str(id).startswith(form))
        data = {**fields, "action": action, **typed}
        return Page(
            self.client, self.client.post(url, data=data, headers=headers, follow_redirects=True)
        )

    def go(self, url):
        return Page(self.client, self.client.get(url, follow_redirects=True))

    def follow(self, text):
        """Follow the first link whose text has this in it."""
        links = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', self.html, re.S)
        return self.go(html.unescape(next(url for url, words in links if text in words)))


def app_of(out, token=TOKEN):
    folder = GradingFolder(out)
    return create_app(folder, token, FileUpdater(folder), Comparer(folder))


def sign_in(app, marker="marker-a"):
    """Return the first page of an instructor who has typed this name."""
    client = app.test_client()
    return Page(client, client.get(f"/mark?token={TOKEN}")).send("sign-in", name=marker)


def new_link(instructor, name):
    """Make a TA's link on the team's page, and return it."""
    made = instructor.go("/team").send("add-ta", "add", name=name)
    return re.search(r"http://\S+token=[\w-]+", made.text)[0]


def open_link(app, link):
    client = app.test_client()
    return Page(client, client.get(link))


def answer_of(page, student):
    profile = page.go(f"/student?id={student}").html
    return page.go(re.search(r'href="(/mark/why/\w+)\?alone', profile)[1])
