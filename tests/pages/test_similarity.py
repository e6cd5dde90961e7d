import pytest

from autograder.grading.result import SubmissionResult
from autograder.pages.similarity.functions import comparable_code
from autograder.pages.similarity.groups import similar_groups
from autograder.records.result import CheckResult, QuestionResult, Status
from tests.support import RBF, ROOT, cli, grades, save, script, svm_key

SQUARED = "squared = np.sum((A[:, None, :] - B[None, :, :]) ** 2, axis=2)\n    "
OWN = """rows = []
    for position in range(len(A)):
        line = np.zeros(len(B))
        for other, point in enumerate(B):
            gap = A[position] - point
            if not np.any(gap):
                line[other] = 1.0
                continue
            length = float(np.dot(gap, gap))
            line[other] = np.e ** (-length * gamma)
        rows.append(line)
    return np.vstack(rows)"""
OTHER = """K = np.empty((A.shape[0], B.shape[0]))
    i = 0
    while i < A.shape[0]:
        D = np.square(B - A[i, :])
        K[i, :] = np.exp(D.sum(axis=1) * -gamma)
        i += 1
    return K"""


def pairs(tmp_path, work):
    save(tmp_path / "class", work)
    cli(ROOT, "grade", "svm", tmp_path / "class", "--out", tmp_path / "out", "--similarity")
    assert {(row["total"], row["flags"]) for row in grades(tmp_path / "out").values()} == {
        ("90", "")
    }
    page = (tmp_path / "out/similarity.html").read_text()
    return [part.partition("</b>")[0] for part in page.split("<summary><b>")[1:]], page


def test_a_disguised_copy_stands_out_and_short_answers_do_not(tmp_path):
    disguised = (
        OWN.replace("position", "i")
        .replace("line", "k_row")
        .replace("gap", "diff")
        .replace("continue", "continue  # same point")
    )
    short = "d = ((A[:, None] - B) ** 2).sum(-1)\n    d = d * gamma\n    return np.exp(-d)"
    bodies = dict(a=OWN, b=disguised, c=OTHER, d=short, e=short, f=RBF, g=RBF)
    found, page = pairs(
        tmp_path, {f"student-{s}.py": script(RBF, body) for s, body in bodies.items()}
    )
    assert found == ["student-a and student-b"]
    assert "k_row[other]" in page.split("<mark>", 1)[1]
    assert "have similar code: student-a, student-b" in (tmp_path / "out/report.html").read_text()

    save(tmp_path / "class", {"student-b.py": script(RBF, RBF + " * 1")})
    cli(ROOT, "grade", "svm", tmp_path / "class", "--out", tmp_path / "out")
    assert "No submissions stand out" in (tmp_path / "out/similarity.html").read_text()
    assert "have similar code" not in (tmp_path / "out/report.html").read_text()


def test_code_that_many_share_is_left_out(tmp_path):
    assert pairs(tmp_path, {f"student-{s}.py": script(RBF, OWN) for s in "abcdef"})[0] == []


def groups_among(scripts, status=Status.PASSED, names=True):
    """The groups in a class whose scripts all have one verdict, without grading them."""
    graded = {question.id: question.name for question in svm_key().questions}
    verdicts = dict.fromkeys(graded, QuestionResult([CheckResult("", False, status)]))

    def read(student):
        result = SubmissionResult(
            "graded", questions=verdicts, code={"svm.py": scripts[int(student)]}
        )
        return comparable_code(result, graded if names else {})

    return similar_groups([*map(str, range(len(scripts)))], read, script(solved=False) + script())


def own_work(count):
    return [
        script(RBF, f"value_{n} = np.exp(-gamma * squared)\n    return value_{n}")
        for n in range(count)
    ]


@pytest.mark.parametrize("names", [True, False], ids=["ours", "otter"])
@pytest.mark.parametrize("body", [RBF, OWN], ids=["usual", "unusual"])
def test_five_identical_in_sixteen_are_one_group(body, names):
    copies = [script(RBF, f"# written by {n}\n    {body}") for n in range(5)]
    (group,) = groups_among(copies + own_work(11), names=names)
    assert (group.students, group.identical) == (list("01234"), True)
    assert "rbf_kernel" in [left.name for left, _ in group.pairs[0].rows]


def test_untouched_handouts_are_no_group():
    assert groups_among([script(solved=False)] * 5 + own_work(11), Status.UNFINISHED) == []


def test_a_copied_function_is_lined_up_with_its_source_under_any_name():
    helper = f"def similarities(A, B, gamma):\n    {SQUARED}{OWN}\n\n\n"
    moved = helper + script(RBF, "return similarities(A, B, gamma)")
    source = script(RBF, OWN)
    (group,) = groups_among([source, moved, script(RBF, OTHER), *own_work(5)])
    assert (group.students, group.identical) == (["0", "1"], False)
    assert [(a.name, b.name) for a, b in group.pairs[0].rows] == [("rbf_kernel", "similarities")]
