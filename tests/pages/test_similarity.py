from tests.support import RBF, ROOT, cli, grades, save, script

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


def test_code_that_many_share_is_left_out(tmp_path):
    assert pairs(tmp_path, {f"student-{s}.py": script(RBF, OWN) for s in "abcdef"})[0] == []
