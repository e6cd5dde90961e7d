"""Model-written uses of ordinary libraries. Each sets `result` to something that JSON can hold."""

DATA = {"data/table.csv": b"x,y\n1,2\n2,4.5\n3,6\n4,8.5\n"}
POINTS = "import numpy as np\nX = np.random.default_rng(0).normal(size=(40, 3))\ny = X[:, 0] > 0\n"

QUICK = {
    "sqlite": """
import sqlite3
with sqlite3.connect("data/own.db") as db:
    db.execute("create table t (n)")
    db.executemany("insert into t values (?)", [(1,), (2,)])
result = db.execute("select sum(n) from t").fetchone()[0]
""",
    "new file beside the data": """
import os, pathlib
open("data/new.txt", "w").write("a")
pathlib.Path("data/empty").touch()
os.makedirs("data/a/b")
result = sorted(os.listdir("data"))
""",
    "changing the data": """
import os
with open("data/table.csv", "a") as file:
    file.write("5,10\\n")
os.rename("data/table.csv", "moved.csv")
result = open("moved.csv").read()
""",
    "copying and archives": """
import os, shutil, tarfile, tempfile
shutil.copy("data/table.csv", "one.csv")
shutil.copy2("one.csv", "two.csv")
shutil.copytree("data", "more")
with tempfile.TemporaryDirectory() as folder:
    shutil.unpack_archive(shutil.make_archive("packed", "gztar", "more"), folder)
    result = [os.listdir(folder), open("two.csv").read()]
shutil.rmtree("data")
""",
    "threads": """
import getpass, platform, mimetypes, uuid
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool
getpass.getuser(), platform.platform(), mimetypes.guess_type("a.csv"), uuid.uuid4()
with ThreadPoolExecutor(2) as executor, ThreadPool(2) as pool:
    result = [list(executor.map(abs, [-1, -2])), pool.map(abs, [-3])]
""",
    "scikit-learn": POINTS
    + """
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
forest = RandomForestClassifier(3, n_jobs=-1, random_state=0)
result = [
    KMeans(3, random_state=0).fit(X).labels_.tolist(),
    cross_val_score(forest, X, y, cv=2, n_jobs=-1).tolist(),
]
""",
}
