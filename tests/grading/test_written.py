"""Written answers reach the marker wherever they were typed, or somebody is told why not."""

import base64
import io
import json
import random
from dataclasses import replace

import pytest
from PIL import Image

from autograder.code.notebook import read_document
from autograder.course.key import PLACEHOLDER, HandoutCell
from autograder.grading.written import find_written_work
from tests import support

TITLE = "# Lab 1\n\nThis lab is about doubling, and why it matters."
CODE = 'def double(x):\n    """Twice x."""\n    raise NotImplementedError'
SOLVED = "def double(x):\n    return x + x"
WHY, DRAW = "Why is $2x$ even, for a whole number x?", "Draw the function from 0 to 10."
END = "## Going further\n\nNothing below is graded."
LABEL = "**Answer (why):**"
BLANK = f"{LABEL}\n\n{PLACEHOLDER}"
STUB = "# Answer (plot):\nxs = range(11)\n..."
HANDOUT = [
    HandoutCell("markdown", TITLE),
    HandoutCell("code", CODE),
    HandoutCell("markdown", WHY),
    HandoutCell("markdown", BLANK, written="why"),
    HandoutCell("markdown", DRAW),
    HandoutCell("code", STUB, written="plot"),
    HandoutCell("markdown", END),
]


def picture(size=(4, 4), format="PNG"):
    noise = random.Random(0).randbytes(3 * size[0] * size[1])
    Image.frombytes("RGB", size, noise).save(buffer := io.BytesIO(), format)
    return buffer.getvalue()


PNG = picture()
PNG64 = base64.b64encode(PNG).decode()


def prose(source, **extras):
    return {"cell_type": "markdown", "source": source, **extras}


def code(source, *outputs, **extras):
    return {"cell_type": "code", "source": source, "outputs": list(outputs), **extras}


def lab(*why, prompt=WHY, plot=STUB):
    """The handout, with `why` in place of its first answer cell."""
    cells = [TITLE, code(SOLVED), code('grader.check("double")'), prompt, *why, DRAW]
    return [*cells, code(plot) if isinstance(plot, str) else plot, END, "## Hand in"]


def find(cells, files=None, others=None, **settings):
    key = support.svm_key()
    key = replace(key, cells=HANDOUT, written={"why": WHY, "plot": DRAW}, files={})
    key = replace(key, settings=replace(key.settings, **settings))
    documents = []
    for name, given in {"lab.ipynb": cells, **(others or {})}.items():
        if not isinstance(given, str):
            given = json.dumps({"cells": [prose(c) if isinstance(c, str) else c for c in given]})
        documents.append(read_document(name, given))
    return find_written_work(key, documents, files or {})


def texts(work, question="why"):
    return [cell.text for cell in work.answers[question].cells]


def test_the_untouched_handouts_have_no_answers_and_no_warnings():
    work = find(lab(BLANK))
    assert (work.answers, work.notes, work.staff_notes) == ({}, [], [])
    for text in (support.script(solved=False), support.notebook(solved=False)):
        work = find_written_work(support.svm_key(), [read_document("svm", text)], {})
        assert (work.answers, work.staff_notes) == ({}, [])


def test_the_solved_handouts_have_exactly_the_model_answers():
    key = support.svm_key()
    for text in (support.script(), support.notebook()):
        work = find_written_work(key, [read_document("svm", text)], {})
        assert {q: len(a.cells) for q, a in work.answers.items()} == dict.fromkeys(key.written, 1)
        assert not work.staff_notes


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (lab(f"{LABEL} Two divides it."), ["Two divides it."]),
        (lab(BLANK, "Two divides it.", code("4 % 2")), ["Two divides it.", "4 % 2"]),
        (lab("Two divides it.", BLANK), ["Two divides it."]),
        (lab(f"Two divides it.\n\n{BLANK}"), ["Two divides it."]),
        (lab("### answer (WHY)\nTwo divides it."), ["Two divides it."]),
        (lab(prose("Mine: two divides it.", metadata={"answer": "why"})), ["Mine: two divides it."]),
        (lab(code(f"{LABEL}\nTwo divides it.")), ["Two divides it."]),
        (lab(code("# Answer (why):\n# Two divides it.\n4 % 2")), ["Two divides it.", "4 % 2"]),
        (lab(prompt=f"{WHY}\n\n{LABEL}\nTwo divides it."), ["Two divides it."]),
        (lab(BLANK, prompt=f"{WHY}\n\nTwo divides it."), ["Two divides it."]),
        (lab(f"{LABEL} So.", prompt=WHY.replace("whole", "natural")), ["So."]),
        (lab(BLANK, f"{WHY}\nSo."), [f"{WHY}\nSo."]),
        ([*lab(), f"{LABEL} Two divides it."], ["Two divides it."]),
        (lab(f"{LABEL} <!-- Two divides it. -->"), ["<!-- Two divides it. -->"]),
        ([WHY, BLANK, f"Two divides it.\n\n{DRAW}", code(STUB)], ["Two divides it."]),
    ],
)  # fmt: skip
def test_an_answer_is_found_around_its_label(cells, expected):
    work = find(cells)
    assert (texts(work), list(work.answers), work.staff_notes) == (expected, ["why"], [])


@pytest.mark.parametrize("answer", ["Two divides it.", "**Answer (wy):** Two divides it."])
@pytest.mark.parametrize("prompt", [WHY, ""])
def test_a_deleted_or_renamed_label_is_found_by_its_place(answer, prompt):
    work = find(lab(answer, prompt=prompt))
    assert texts(work) == [answer]
    assert (
        "'Answer (why):' is missing from lab.ipynb" in work.staff_notes[0]
        and work.notes == work.staff_notes
    )


def test_a_deleted_answer_is_reported():
    work = find(lab())
    assert texts(work) == [] and "No answer was found in lab.ipynb" in work.staff_notes[0]
    bare = find(SOLVED)
    assert (len(bare.notes), bare.staff_notes) == (2, [])


def test_text_under_no_question_is_pointed_out_if_an_answer_is_blank():
    stray = "It is even because it is two times a whole number."
    work = find([*lab(BLANK), stray])
    assert f"under no question in cell 10 of lab.ipynb: '{stray}'" in work.staff_notes[0]
    assert work.notes == work.staff_notes
    assert not find(["Name: Student A", *lab(BLANK)]).staff_notes
    assert not find([stray, *lab(f"{LABEL} So.", plot="# Answer (plot):\nxs = 1")]).staff_notes


def test_a_string_in_a_plain_script():
    work = find(f'{SOLVED}\n\n# Answer (why):\n"""Two divides it."""\nprint(double(2))\n')
    assert texts(work) == ["Two divides it."]


def test_comments_in_a_plain_script():
    work = find(f"{SOLVED}\n\n# Answer (why): Two\n# divides it.\n\nprint(double(2))\n")
    assert texts(work) == ["Two\ndivides it."]


def test_other_files_that_may_hold_the_answer_are_named():
    files = {
        "report.pdf": b"%PDF",
        "lab.pdf": b"%PDF",
        "lab.html": b"<p>",
        "requirements.txt": b"numpy",
    }
    assert "If it is in report.pdf," in find(lab(BLANK), files).staff_notes[0]
    assert "If it is in text.html," in find(lab(BLANK), {"text.html": b"<p>Typed"}).staff_notes[0]
    work = find(lab(BLANK), others={"b.ipynb": lab(f"{LABEL} B"), "c.ipynb": lab(f"{LABEL} C")})
    assert texts(work) == ["B"] and "c.ipynb has a different one" in work.staff_notes[0]


@pytest.mark.parametrize(
    "link",
    [
        f"![a](data:image/png;base64,{PNG64})",
        f'<img width=300 src="data:image/png;base64,{PNG64}">',
        f"![a][1]\n\n[1]: <data:image/png;base64,{PNG64}>",
        f"![a](data:application/octet-stream;base64,{PNG64})",
        f"![a](data:image/png;charset=utf-8;base64,{PNG64.replace('/', '%2F')})",
        f"![a](data:image/png;base64,{PNG64[:40]}\n{PNG64[40:]})",
        "![fig]\n\n[fig]: fig.png",
        "![fig][]\n\n[fig]: fig.png",
        "![a](fig.png 'Title')",
        "![a](fig.png =200x)",
        "![a](fig.png?raw=true)",
        "![a](fig.png)",
        '![a](./plots/My%20Fig.PNG "Title")',
        r"![a](C:\Users\student-a\fig.png)",
        "![a](resubmitted.png)",
        "![a](often.png)",
        "<img src='fig.png' />",
        "[a](fig.png)",
    ],
)
def test_pictures_are_shown(link):
    renamed = ["resubmitted-1.png", "often-0b1e6c52-7d3a-4f08-9c41-5a2e8d7f6b90.png"]
    files = dict.fromkeys(["fig.png", "my fig.png", *renamed], PNG)
    work = find(lab(f"{LABEL} See {link}", plot="# Answer (plot):\nxs = 1"), files)
    (cell,) = work.answers["why"].cells
    assert (cell.images, work.staff_notes) == ([("image/png", PNG64)], [])
    assert cell.text.startswith("See (picture 1") and PNG64 not in cell.text


def test_prices_do_not_hide_a_picture_as_maths():
    work = find(lab(f"{LABEL} From $5 ![a](fig.png) to $6."), {"fig.png": PNG})
    assert texts(work) == ["From $5 (picture 1: a) to $6."]


def test_a_large_photo_is_scaled_down():
    photo = base64.b64encode(picture((2400, 300))).decode()
    assert len(photo) > 2_000_000
    attachments = {"my photo.png": {"image/png": photo}}
    work = find(lab(prose(f"{LABEL} ![](attachment:my%20photo.png)", attachments=attachments)))
    ((kind, data),) = work.answers["why"].cells[0].images
    assert (kind, Image.open(io.BytesIO(base64.b64decode(data))).size) == (
        "image/jpeg",
        (2000, 250),
    )
    assert not work.staff_notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("![a](lost.png)", "lost.png is linked from cell 5 of lab.ipynb, but was not handed in"),
        ("![a](attachment:gone.png)", "was not handed in"),
        ("![a](https://example.org/a.png)", "https://example.org/a.png is on the web"),
        ("![a](photo.heic)", "photo.heic, linked from cell 5 of lab.ipynb, is not shown"),
        ("[my proof](proof.pdf)", "proof.pdf, linked from"),
        ("![a](data:image/png;base64,AAAA)", "A picture in cell 5 of lab.ipynb is not shown"),
        ("![a](fig.png)" * 13, "at most 12 pictures"),
        ("word " * 5000, "the rest is in cell 5 of lab.ipynb"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_shown_is_named(text, cause):
    files = {"photo.heic": b"ftypheic", "proof.pdf": b"%PDF", "fig.png": PNG}
    work = find(lab(f"{LABEL} {text}"), files)
    assert cause in work.answers["why"].problems[0]
    assert cause in work.notes[0] and cause in work.staff_notes[0]


def test_code_maths_and_web_links_are_left_as_they_are():
    text = (
        "`f[i](a.py)`, $E[x](a.bc)$, A[i][j], n![k] and [the notes](https://example.org/notes.pdf)"
    )
    work = find(lab(f"{LABEL} {text}"))
    assert (texts(work), work.staff_notes) == ([text], [])


def test_a_code_answer_shows_its_output_and_plots():
    outputs = [
        {"output_type": "stream", "text": ["\x1b[31mslope\x1b[0m 2\n"]},
        {"output_type": "display_data", "data": {"image/png": PNG64 + "\n", "text/plain": "<Figure>"}},
        {"output_type": "execute_result", "data": {"text/html": "<table>", "text/plain": ["  a\n", "0 1"]}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'b'"},
    ]  # fmt: skip
    work = find(lab(BLANK, plot=code("# Answer (plot):\nplt.plot(xs)", *outputs)))
    (cell,) = work.answers["plot"].cells
    assert (cell.kind, cell.text, cell.images) == ("code", "plt.plot(xs)", [("image/png", PNG64)])
    assert (cell.output, work.staff_notes) == ("slope 2\n  a\n0 1\nKeyError: 'b'", [])


def test_a_plot_that_was_not_saved_or_cannot_be_shown():
    source = "# Answer (plot):\nplt.plot(xs)"
    assert "Run the cell, then save" in find(lab(BLANK, plot=source)).notes[0]
    drawing = {"data": {"image/svg+xml": "<svg/>", "text/plain": "<Figure>"}}
    assert (
        "(image/svg+xml) is not shown"
        in find(lab(BLANK, plot=code(source, drawing))).staff_notes[0]
    )


def otter_lab(why, plot):
    begin, end = "<!-- BEGIN QUESTION -->\n\n", "<!-- END QUESTION -->\n\n"
    cells = [code("# Initialize Otter\nimport otter"), TITLE, code(SOLVED), begin + WHY, why]
    return [*cells, end + begin + DRAW, code(plot), end, END, code("grader.export()")]


def nbgrader_lab(why, plot):
    def metadata(id):
        return {"nbgrader": {"grade_id": id, "solution": True, "grade": True}}

    return [prose(why, metadata=metadata("why")), code(plot, metadata=metadata("plot")), END]


@pytest.mark.parametrize(
    ("old_lab", "placeholder", "stub"),
    [
        (otter_lab, "_Type your answer here, replacing this text._", "xs = range(11)\n..."),
        (nbgrader_lab, "YOUR ANSWER HERE", "# YOUR CODE HERE\nraise NotImplementedError()"),
    ],
)
def test_work_on_an_old_handout(old_lab, placeholder, stub):
    work = find(old_lab("Two divides it.", "ys = [0, 20]"), imported_from="otter")
    assert (texts(work), texts(work, "plot")) == (["Two divides it."], ["ys = [0, 20]"])
    blank = find(old_lab(placeholder, stub), imported_from="otter")
    assert (work.staff_notes, blank.answers, blank.staff_notes) == ([], {}, [])


def test_odd_outputs_and_attachments_break_nothing():
    odd = [None, 3, {"data": 3}, {"data": {"image/png": [3]}}, {"text": {"a": "\ud800"}}]
    work = find(lab(prose(LABEL, attachments={"a": 3}), plot=code(STUB, *odd, metadata=[])))
    assert [len(answer.problems) for answer in work.answers.values()] == [1, 1]
