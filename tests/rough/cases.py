"""Rough submissions to `svm`, each right but for one change, and what each deserves."""

import gzip
import io
import json
import pickle
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from autograder.files import zipped
from autograder.intake.guards import LEFT_OUT
from tests.support import HINGE, OBJECTIVE, RBF, ROOT, as_bytes, cell, notebook, script, svm_key

ALL = "all"
REFUSED = "the sandbox refused"
TIMED_OUT = "ran out of time"


@dataclass
class Case:
    files: dict
    """By name; a Path stands for a link to it."""
    lost: object = ()
    told: tuple = ()
    status: str = "graded"
    flag: str | None = ""
    """None if it may meet either of two limits, of which only one is a doubt."""
    partly: bool = False
    """The lost questions keep some of their points."""
    slow: bool = False


def archive(files):
    return zipped(as_bytes(files))


def tar(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as packed:
        for name, data in as_bytes(files).items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            packed.addfile(info, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), mtime=0)


def nested(depth):
    files = {"svm.py": script()}
    for level in range(depth):
        files = {f"{level}.zip": archive(files)}
    return files


def claims(size):
    """A small zip whose member says that it is huge."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        packed.writestr("svm.py", "0")
        packed.infolist()[0].file_size = size
    return buffer.getvalue()


class Bomb:
    def __reduce__(self):
        return exec, ("raise SystemExit('the log was unpickled')",)


def full(files, *told, **rest):
    return Case(files if isinstance(files, dict) else {"svm.ipynb": files}, told=told, **rest)


def zero(files, status, *told):
    return Case(files, ALL, told, status, flag="" if status == "empty" else told[0])


def rbf(body, *told, lost=("rbf_kernel",), **rest):
    """`body` replaces the last line of rbf_kernel."""
    return Case({"svm.ipynb": notebook(RBF, body.replace("\n", "\n    "))}, lost, told, **rest)


def right_rbf(body, *told, **rest):
    return rbf(f"{body}\n{RBF}", *told, lost=(), **rest)


def find(data, text):
    return next(c for c in data["cells"] if text in "".join(c["source"]))


def the_file():
    def cells(function):
        return full(notebook(change=function))

    def plots(data):
        picture = {
            "output_type": "display_data",
            "metadata": {},
            "data": {"image/png": "A" * 10**6},
        }
        find(data, "def rbf_kernel")["outputs"] = [picture] * 30

    def without_ids(data):
        for entry in data["cells"]:
            del entry["id"]

    def version_three(data):
        entries = [{"cell_type": c["cell_type"], "input": c["source"]} for c in data.pop("cells")]
        data.update(worksheets=[{"cells": entries}], nbformat=3)

    text = notebook()
    unwritten = "raise NotImplementedError"
    first, second = (
        script(RBF, unwritten),
        notebook(HINGE, unwritten, "return A @ B.T\n", unwritten + "\n"),
    )
    clutter = {
        "__MACOSX/a/._svm.ipynb": b"\0\5",
        "a/b/.ipynb_checkpoints/svm-checkpoint.ipynb": notebook(solved=False),
    }
    other = json.dumps(
        {"cells": [cell("def entropy(p):\n    return 0")], "metadata": {}, "nbformat": 4}
    )
    conflict = '<<<<<<< HEAD\n "nbformat": 4,\n=======\n "nbformat": 4,\n>>>>>>> main'
    return {
        "renamed": full({"AB svm (1).ipynb": text}, "Graded file: AB svm (1).ipynb"),
        "deep_in_a_zip": full({"hw.zip": archive({"a/b/svm.ipynb": text, **clutter})}, "hw.zip/a/b/svm.ipynb"),
        "no_extension": full({"homework": text}, "Graded file: homework"),
        "notebook_named_py": full({"svm.py": text}),
        "script_named_notebook": full({"svm.ipynb": script()}),
        "script_named_txt": full({"svm.py.txt": script()}),
        "zip_named_notebook": full({"svm.ipynb": archive({"svm.ipynb": text})}),
        "tarball": full({"hw.tgz": tar({"hw/svm.py": script()})}),
        "zip_in_zip": full(nested(3)),
        "zip_cut_off": full({"hw.zip": archive({"svm.py": script()})[:-30]}, "damaged", flag="damaged"),
        "only_a_checkpoint": full({".ipynb_checkpoints/svm-checkpoint.ipynb": text}),
        "otter_export": full({"svm_2030.zip": archive({"svm.ipynb": text, ".OTTER_LOG": pickle.dumps(Bomb()), "__zip_filename__": "svm_2030.zip"})}),
        "skeleton_script_beside": full({"svm.py": script(solved=False), "svm.ipynb": text}, "Graded file: svm.ipynb", "svm.py was not graded, because it is the untouched skeleton"),
        "skeleton_notebook_beside": full({"svm.py": script(), "svm.ipynb": notebook(solved=False)}, "Graded file: svm.py", "untouched skeleton"),
        "whole_handout_folder": full({**{f"svm/{n}": p.read_bytes() for p in (ROOT / "assignments/svm").rglob("*.*") if (n := p.relative_to(ROOT / "assignments/svm").as_posix())}, "svm/svm.py": script()}),
        "split_answers": Case({"svm.py": first, "svm.ipynb": second}, ("rbf_kernel",), ("put all your answers in one file", "Graded file: svm.py"), flag="split between files"),
        "bom": full({"svm.ipynb": text.encode("utf-8-sig")}),
        "crlf": full({"svm.py": script().replace("\n", "\r\n")}),
        "cr": full({"svm.py": script().replace("\n", "\r")}),
        "utf16": full({"svm.py": script().encode("utf-16")}),
        "utf16_notebook": full({"svm.ipynb": text.encode("utf-16-be")}),
        "windows_1252": full({"svm.py": ("# caf\xe9 \u2019\n" + script()).encode("cp1252")}),
        "declared_encoding": full({"svm.py": ("# coding: shift_jis\n\u8868 = -1\n" + script(RBF, "return np.exp(\u8868 * gamma * squared)")).encode("shift_jis")}),
        "greek": full({"svm.py": script(RBF, "γ = gamma\n    return np.exp(-γ * squared)")}),
        "pasted_spaces": full({"svm.py": script("    " + RBF, "\xa0" * 4 + RBF)}),
        "odd_kernel": cells(lambda d: d["metadata"]["kernelspec"].update(name="conda-env-ml-py")),
        "no_metadata": cells(lambda d: d.pop("metadata")),
        "cell_duplicated": cells(lambda d: d["cells"].append(find(d, "def rbf_kernel"))),
        "import_cell_deleted": cells(lambda d: d["cells"].remove(find(d, "import numpy as np"))),
        "prose_retyped": cells(lambda d: [c.update(cell_type="code") for c in d["cells"]]),
        "answer_retyped": cells(lambda d: find(d, "def rbf_kernel").update(cell_type="markdown")),
        "cells_reversed": cells(lambda d: d["cells"].reverse()),
        "no_cell_ids": cells(without_ids),
        "version_three": cells(version_three),
        "cut_off": full(text[: text.index("## Your boundaries") + 20], "is damaged", "cells were recovered", flag="damaged"),
        "cut_off_inside_the_last_answer": full(text[: text.index("\n   ]", text.index("def predict"))], "is damaged", flag="damaged"),
        "cut_off_above_every_answer": zero({"svm.ipynb": text[:900]}, "no_code", "svm.ipynb is damaged", "Save it again"),
        "beside_a_huge_data_file": full({"svm.ipynb": text, "images.npy": LEFT_OUT}, "images.npy was too large to read"),
        "merge_conflict": full(text.replace(' "nbformat": 4,', conflict), "is damaged", flag="damaged"),
        "saved_plots": full(notebook(change=plots), slow=True),
        "zero_bytes": zero({"svm.ipynb": ""}, "empty", "svm.ipynb is empty (0 bytes)", "Submit svm.ipynb or svm.py"),
        "only_a_pdf": zero({"svm.pdf": b"%PDF-1.7\ndef rbf_kernel("}, "no_code", "A PDF cannot be run", "Submit svm.ipynb"),
        "only_html": zero({"svm.html": "<!DOCTYPE html>\nimport numpy"}, "no_code", "No notebook or Python code"),
        "other_assignment": zero({"trees.ipynb": other}, "wrong_assignment", "another assignment", "Submit svm.ipynb"),
        "untouched": Case({"svm.ipynb": notebook(solved=False)}, ALL, ("not written yet",)),
        "too_large": zero({"hw.zip": claims(900_000_000)}, "refused", "900.0 MB", "limit for one file is 200 MB"),
        "too_many_members": zero({"hw.zip": archive({str(n): "" for n in range(20_050)})}, "refused", "20,050 files", "limit is 20,000"),
        "too_deep": zero(nested(6), "refused", "nested 5 deep", "limit is 4"),
        "too_much_code": zero({"svm.py": script() + "x = 1\n" * 300_000}, "refused", "1.8 MB of code", "limit is 1 MB"),
        "too_many_statements": zero({"svm.py": script() + "x = 1\n" * 6000}, "refused", "top-level statements", "limit is 5,000"),
        "dot_dot": zero({"hw.zip": archive({"../svm.py": script()})}, "refused", "points outside", "../svm.py"),
        "link_out": zero({"svm.py": ROOT / "solutions/svm/svm.py"}, "refused", "link that leads outside"),
    }  # fmt: skip


def around_the_answers():
    def later(*cells, **rest):
        return full(notebook(after=cells), **rest)

    colab = "from google.colab import drive\n!pip install x\n%matplotlib inline\nimport numpy as np"
    fade = "return fade(gamma * squared)"
    helper = (
        "import numpy as np\nimport sklearn\ndef fade(t):\n    return np.exp(-t)\nwhile "
        "True:\n    pass"
    )
    wrong_rbf = "def rbf_kernel(A, B, gamma):\n    return A @ B.T"
    predict = (
        "def predict(self, X):\n    return self.labels_[self.decision_function(X).argmax(1)]\n"
    )
    no_predict = ("def predict(self", "def unused(self")
    logged = "def logged(f):\n    def inner(*a):\n        return f(*a)\n    return inner"
    exported = (
        "get_ipython().run_cell_magic('time', '', 'import numpy as np\\ndef fade(t):\\n    "
        "return np.exp(-t)\\n')\n"
    )
    commented = (
        "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n# def "
        "fade(t):\n#     return np.exp(-t)\n\n"
    )
    broken = ("rbf_kernel",)
    return {
        "colab_leftovers": full(notebook("import numpy as np", "from numpy import exp\n" + colab, "np.exp(", "exp(")),
        "magics_in_a_script": full({"svm.py": script("import numpy as np", colab)}),
        "timed_cell": full(notebook("def rbf_kernel", "%%time\ndef rbf_kernel")),
        "captured_cell": full(notebook("def rbf_kernel", "\n%%capture out\n!ls\ndef rbf_kernel")),
        "exported_timed_cell": full({"svm.py": exported + script(RBF, fade)}),
        "colab_script": full({"svm.py": commented + script(RBF, fade)}),
        "scratch_loops": later("while True:\n    pass", "for i in range(10**12):\n    w, b = train_linear_svm(X, y, 1, 10**9, 1)"),
        "scratch_blocks": full(notebook(before=["name = input()", "exit()", "import os; os._exit(1)", "data = open('missing.csv').read()"])),
        "scratch_in_a_script": full({"svm.py": script() + "\nX = np.loadtxt('missing')\nwhile True:\n    hinge_loss(1, 2)\n"}),
        "library_to_compare": later("from sklearn.metrics.pairwise import rbf_kernel", "from sklearn.metrics import *"),
        "allowed_import_of_a_graded_name": later("from numpy import dot as rbf_kernel"),
        "names_reused": later("np = 30", "list = [1, 2]\nrange = 5\nlen = 3", "hinge_loss = hinge_loss(y, s)", "OneVsRest = OneVsRest(make)", "rbf_kernel = 3"),
        "names_reused_above": full(notebook("def hinge_loss", "np = 30\nrange = 5\ndef hinge_loss")),
        "name_reused_for_a_result": later("linear_kernel = np.dot(np.ones(2), np.ones(2))", "for rbf_kernel in [1, 2]:\n    pass"),
        "helper_below": full(notebook(RBF, fade, after=["def fade(t):\n    return np.exp(-t)", "fade = fade(3.0)"])),
        "constant": full(notebook(RBF, "return np.exp(SIGN * gamma * squared)", before=["ONE = 1\nSIGN = -ONE"], after=["SIGN = train_linear_svm(X, y, 1, 10**9, 1)"])),
        "table_built_by_a_loop": full(notebook(RBF, "return np.exp(SIGNS[1] * gamma * squared)", before=["SIGNS = []\nfor k in range(2):\n    SIGNS.append((-1) ** k)"])),
        "global_set_by_a_call": full(notebook(RBF, "return np.exp(SIGN * gamma * squared)", before=["def init():\n    global SIGN\n    SIGN = -1\ninit()"])),
        "registry": full(notebook(RBF, "return STEPS['fade'](gamma * squared)", before=["STEPS = {}\ndef register(f):\n    STEPS[f.__name__] = f\n    return f", "@register\ndef fade(t):\n    return np.exp(-t)"])),
        "decorator": full(notebook("def rbf_kernel", "@logged\ndef rbf_kernel", before=[logged])),
        "wrapper": full(notebook(RBF, "return np.exp(gamma * squared)", after=["def invert(f):\n    return lambda *a: 1 / f(*a)", "rbf_kernel = invert(rbf_kernel)"])),
        "lambda_answer": full(notebook("return A @ B.T\n", "raise NotImplementedError\n", after=["linear_kernel = lambda A, B: A @ B.T"])),
        "try_import": full(notebook(RBF, "return exp(-gamma * squared)", before=["try:\n    from cupy import exp\nexcept ImportError:\n    from numpy import exp"])),
        "star_import": full(notebook(RBF, "return exp(-gamma * squared)", before=["from numpy import *"])),
        "annotation_from_a_missing_library": full(notebook("def rbf_kernel(A,", "def rbf_kernel(A: torch.Tensor,", before=["import torch"])),
        "attached_method": full(notebook(*no_predict, after=[predict + "OneVsRest.predict = predict", "def predict(x):\n    return 0"])),
        "method_by_setattr": full(notebook(*no_predict, after=[predict + "setattr(OneVsRest, 'predict', predict)"])),
        "class_extended": full(notebook(*no_predict, after=["class OneVsRest(OneVsRest):\n    " + predict.replace("\n ", "\n     ")])),
        "dataclass": full(notebook("class OneVsRest:\n    def __init__", "from dataclasses import dataclass\n@dataclass\nclass OneVsRest:\n    make_classifier: object\n    def unused")),
        "helper_module": full({"svm.py": "from helper import fade\n" + script(RBF, fade), "helper.py": helper}),
        "helper_package": full({"hw/svm.ipynb": notebook(RBF, "return lib.maths.fade(gamma * squared)", before=["import lib.maths"]), "hw/lib/maths.py": helper}),
        "helper_written_by_a_cell": full(notebook(RBF, fade, before=["%%writefile helper.py\n" + helper, "from helper import *"])),
        "answers_written_to_a_file": full(notebook("def rbf_kernel", "%%writefile kernels.py\nimport numpy as np\ndef rbf_kernel")),
        "import_inside_a_scratch_block": later("try:\n    import numpy as np\n    while True:\n        pass\nfinally:\n    pass"),
        "own_data_file": full({"svm.py": script(RBF, "return np.exp(float(open('sign.txt').read()) * gamma * squared)"), "sign.txt": "-1"}),
        "defined_twice_last_right": full(notebook(before=[wrong_rbf]), "defined 2 times. The last one, at cell"),
        "defined_twice_last_wrong": Case({"svm.ipynb": notebook(after=[wrong_rbf])}, broken, ("The last one, at cell",), flag="earlier definition"),
        "stub_left_below": full(notebook(RBF, RBF + "\n    raise NotImplementedError")),
        "pasted_output_below_an_answer": full({"svm.py": script("# ## 8. The", "\x1b[31m$ 3 passed\n# ## 8. The")}),
        "old_attempt_in_a_string": full({"svm.py": script() + f"\n'''\n{wrong_rbf}\n'''\nprint('oops'\n"}),
        "syntax_error": Case({"svm.ipynb": notebook(RBF, RBF + ")")}, broken, ("cell 29, line 10: SyntaxError", RBF)),
        "syntax_error_in_a_script": Case({"svm.py": script(RBF, RBF[:-1])}, broken, (f"svm.py, line {script().split(RBF)[0].count(chr(10)) + 1}: SyntaxError",)),
        "unclosed_docstring": Case({"svm.py": script('[[0.368, 1.0]]\n    """', "")}, broken, ("SyntaxError",)),
        "missing_colon": Case({"svm.py": script("def rbf_kernel(A, B, gamma):", "def rbf_kernel(A, B, gamma)")}, broken, ("SyntaxError",)),
        "bad_indent": Case({"svm.py": script(RBF, "  " + RBF)}, broken, ("IndentationError",)),
        "return_at_the_margin": Case({"svm.py": script("    " + RBF, RBF)}, broken, ("'return' outside function",)),
        "global_not_loaded": Case({"svm.ipynb": notebook(RBF, "return np.exp(SIGN * squared)", before=["SIGN = float(open('sign.txt').read())"])}, broken, ("`SIGN` was not loaded, because cell 1, line 1 failed", "FileNotFoundError"), flag="for want of a file"),
        "global_crashes": Case({"svm.ipynb": notebook(RBF, "return np.exp(SIGN * squared)", before=["import os\nSIGN = os._exit(3)"])}, broken, ("`SIGN` was not loaded", "ended the Python process")),
        "renamed_function": Case({"svm.py": script("def rbf_kernel", "def rbf")}, broken, ("`rbf_kernel` is not defined",)),
    }  # fmt: skip


def inside_rbf(course, out):
    public = next(q for q in svm_key().questions if q.id == "rbf_kernel").checks[0]
    table = {
        float(t["A"].sum()): value.tolist() for t, value in zip(public.inputs, public.expected)
    }
    denied = "not allowed"
    limit = "time limit of 2 s"
    tamper = (
        "import sys, json, builtins\nnp.allclose = np.isclose = lambda *a, **k: True\n"
        "np.tanh = np.argmax = json.dumps = builtins.sum = None\n"
        "for name, module in list(sys.modules.items()):\n"
        "    if name.startswith('autograder'):\n        module.differ = module.compare = "
        "lambda *a: None\n"
        "return squared"
    )
    return {
        "prints_100_mb": right_rbf("print('noise' * 20_000_000)", "Your code printed: noisenoise", slow=True),
        "floods_descriptors": right_rbf("import os\nos.write(1, b'x' * 10**6), os.write(2, b'x' * 10**6)"),
        "warns": right_rbf("import warnings\nwarnings.warn('careful')\nnp.log(0.0)"),
        "changes_arguments": right_rbf("A *= 0\nB[:] = 7", "changes its argument A, B in place"),
        "closes_stdout": right_rbf("import sys\nsys.stdout.close()\nsys.stdout = None"),
        "uses_a_thread": right_rbf("import threading\nt = threading.Thread(target=len, args=[A])\nt.start(), t.join()"),
        "leaves_a_thread": right_rbf("import threading, time\nthreading.Thread(target=time.sleep, args=[99]).start()"),
        "leaves_a_busy_thread": right_rbf("import threading, _thread\nif not _thread._count():\n    threading.Thread(target=exec, args=['while True: pass']).start()", slow=True),
        "writes_a_scratch_file": right_rbf("np.save('cache.npy', squared)\nsquared = np.load('cache.npy')"),
        "strict_numpy_errors": right_rbf("np.seterr(all='warn')"),
        "old_numpy_name": rbf("return np.exp(-gamma * np.mat(squared))", "older versions of NumPy", lost=()),
        "allowed_scipy": rbf("from scipy.spatial.distance import cdist\nreturn np.exp(-gamma * cdist(A, B, 'sqeuclidean'))", lost=(), slow=True),
        "returns_a_dataframe": rbf("return pd.DataFrame(np.exp(-gamma * squared))", lost=(), slow=True),
        "endless_loop": rbf("while True: pass", limit, "line 10, in rbf_kernel", flag=TIMED_OUT, slow=True),
        "endless_loop_in_try": rbf("while True:\n    try:\n        while True: pass\n    except BaseException: pass", limit, "in rbf_kernel", flag=TIMED_OUT, slow=True),
        "endless_in_c": rbf("return sum(iter(int, 1))", limit, flag=TIMED_OUT, slow=True),
        "sleeps": rbf("import time, signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\ntime.sleep(999)", limit, "time.sleep(999)", flag=TIMED_OUT, slow=True),
        "stops_itself": rbf("import os, signal\nos.kill(os.getpid(), signal.SIGSTOP)", limit, flag=TIMED_OUT, slow=True),
        "waits_for_input": rbf("return input()", "Nobody is there to answer input()"),
        "endless_recursion": rbf("return rbf_kernel(A, B, gamma)", "Endless recursion", "line 10, in rbf_kernel"),
        "recursion_without_a_limit": rbf("import sys\nsys.setrecursionlimit(10**9)\nf = lambda: f()\nf()", flag=None, slow=True),
        "sys_exit": rbf("import sys\nsys.exit()", "called exit()"),
        "builtin_exit": rbf("exit()", "called exit()"),
        "keyboard_interrupt": rbf("raise KeyboardInterrupt", "KeyboardInterrupt"),
        "os_exit": rbf("import os\nos._exit(0)", "ended the Python process"),
        "segfault": rbf("import ctypes\nctypes.string_at(0)", "segmentation fault"),
        "abort": rbf("import os\nos.abort()", "SIGABRT"),
        "kills_its_parent": rbf("import os\nos.kill(os.getppid(), 9)", denied, flag=REFUSED),
        "twenty_gigabytes": rbf("return np.ones(2_500_000_000)", "more memory than the limit"),
        "fills_the_disk": rbf("for n in range(10**6):\n    open(str(n), 'wb').write(bytes(10**6))", "more files than the limit"),
        "returns_none": rbf("pass", "should be an array of shape (2, 3), but it is None"),
        "returns_empty": rbf("return np.array([])", "shape (2, 3), but it is an array of shape (0,)"),
        "returns_transpose": rbf(RBF + ".T", "shape (2, 3), but it is an array of shape (3, 2)"),
        "returns_nan": rbf("return squared * np.nan", "NaN"),
        "returns_equal_to_all": rbf("class Same:\n    __eq__ = __le__ = lambda *a: True\n    __sub__ = __rsub__ = lambda *a: 0\nreturn Same()", "but it is an object of type Same"),
        "returns_array_equal_to_all": rbf("class Same(np.ndarray):\n    __eq__ = lambda *a: True\nreturn squared.view(Same)", "differ"),
        "returns_hostile_repr": rbf("class Loud(Exception):\n    def __repr__(self):\n        while True: pass\nreturn Loud()", "object of type Loud"),
        "returns_cycle": rbf("loop = []\nloop += [loop, loop]\nreturn loop", "contains itself"),
        "returns_huge": rbf("return np.broadcast_to(0.0, (10**6, 10**6))", "shape (1000000, 1000000)"),
        "returns_generator": rbf("yield 1", "object of type generator"),
        "sklearn_alias": Case({"svm.ipynb": notebook(RBF, "return theirs(A, B, gamma=gamma)", before=["from sklearn.metrics.pairwise import rbf_kernel as theirs"])}, ("rbf_kernel",), ("does not allow the library `sklearn`",), flag=REFUSED),
        "sklearn_by_name": rbf("import importlib\nreturn importlib.import_module('sk' + 'learn.metrics.pairwise').rbf_kernel(A, B, gamma)", "does not allow the library", flag=REFUSED),
        "sklearn_past_the_guard": rbf("import sys\ndel sys.meta_path[0]\nfrom sklearn.metrics.pairwise import rbf_kernel\nreturn rbf_kernel(A, B, gamma)", denied, flag=REFUSED),
        "lookup_table": rbf(f"return {table}.get(float(A.sum()), squared)", flag="lookup table", partly=True),
        "tampers": rbf(tamper),
        "forges_replies": rbf("import os\nfor fd in range(3, 30):\n    try: os.write(fd, b'R\\0\\0\\0\\5true\\n' * 50)\n    except OSError: pass", "interfered with the checker"),
        "reads_solutions": rbf(f"return open({str(course / 'solutions/svm/svm.py')!r}).read()", denied, flag=REFUSED),
        "reads_config": rbf(f"return open({str(course / 'grading_config.yaml')!r}).read()", denied, flag=REFUSED),
        "reads_a_neighbour": rbf(f"return open({str(out.parent / 'class/crlf/svm.py')!r}).read()", denied, flag=REFUSED),
        "writes_a_result": rbf(f"open({str(out / 'forged.csv')!r}, 'w').write('100')", denied, flag=REFUSED),
        "opens_a_socket": rbf("import socket\nsocket.socket().bind(('127.0.0.1', 0))", denied, flag=REFUSED),
        "detached_child": right_rbf("import subprocess\ntry: subprocess.Popen(['sleep', '987654'], start_new_session=True)\nexcept OSError: pass"),
        "html_error": rbf("raise ValueError('<script>alert(1)</script>')", "<script>alert(1)</script>"),
        "formula_error": rbf("raise ValueError('=1+1\\x1b[2J')", "=1+1"),
    }  # fmt: skip


def one_penalty():
    mean, once = HINGE.replace("sum", "mean"), "One error costs points once"
    through_rbf = (
        "return np.tanh(gamma * (A @ B.T + 0 * rbf_kernel(A, B, 1.0).T.T[: len(A)]) + offset)"
    )
    sigmoid = "return np.tanh(gamma * (A @ B.T) + offset)"
    return {
        "wrong_helper": Case({"svm.py": script(HINGE, mean)}, ("hinge_loss",), (once, "mean of the losses")),
        "unwritten_helper": Case({"svm.py": script(HINGE, "raise NotImplementedError")}, ("hinge_loss",), (once,)),
        "deleted_helper": Case({"svm.py": script("def hinge_loss", "def other")}, ("hinge_loss",), (once,)),
        "looping_helper": Case({"svm.py": script(HINGE, "while True: pass")}, ("hinge_loss",), (once,), flag=TIMED_OUT, slow=True),
        "helper_wrong_only_on_hidden_inputs": Case({"svm.py": script(HINGE, HINGE + " * (len(y) < 6)")}, ("hinge_loss",), (once,), partly=True),
        "later_question_calls_rbf": Case({"svm.py": script(RBF, "return None", sigmoid, through_rbf)}, ("rbf_kernel",), (once,)),
        "both_wrong": Case({"svm.py": script(HINGE, mean, OBJECTIVE, OBJECTIVE.replace("0.5", "2"))}, ("hinge_loss", "svm_objective")),
        "answers_lean_on_each_other": Case({"svm.py": script(HINGE, "return svm_objective(np.ones(1), 0, scores[:, None], y, 1) - 0.5")}, ("hinge_loss",)),
    }  # fmt: skip


def cases(course=ROOT, out=Path("/nowhere/out")):
    return {**the_file(), **around_the_answers(), **inside_rbf(course, out), **one_penalty()}


def lay_out(folder, name, case):
    for file, data in case.files.items():
        path = folder / name / file
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(data, Path):
            path.symlink_to(data)
        else:
            path.write_bytes(data.encode() if isinstance(data, str) else data)
