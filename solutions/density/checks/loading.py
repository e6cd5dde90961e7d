"""Loading records from a file."""

import os
import tempfile

from autograder import check

from .shared import mistakes


def from_a_file(code, lines, values, count):
    """load_records(path, values, count), where the file at path holds these lines"""
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "records.csv")
        with open(path, "w") as file:
            file.write("\n".join(lines) + "\n")
        return code.load_records(path, values, count)


WORDS = {
    "size": ["small", "medium", "large"],
    "sky": ["sun", "cloud", "rain", "fog", "hail"],
    "shirt": ["large", "extra large", "small", "?"],
    "day": ["Mon", "Tue"],
}


def listing(rng, names, counts, count):
    """The last word of each list never occurs, and no list is in alphabetical order."""
    values = {name: [*rng.permutation(WORDS[name]).tolist(), "absent"] for name in WORDS}
    lines = [",".join(["train", *WORDS, count])]
    for n in counts:
        words = [rng.choice(options[:-1]) for options in values.values()]
        lines.append(",".join([str(n + 1), *words, str(n)]))
    return dict(lines=lines, values={name: values[name] for name in names}, count=count)


@check("load_records", public=True, run=from_a_file)
def load_example(rng):
    """The worked example, with each of its two counts"""
    lines = ["pet,home,train,test", "dog,house,2,0", "fish,house,0,4", "cat,flat,1,3"]
    values = {"home": ["house", "flat"], "pet": ["cat", "dog", "fish"]}
    return [dict(lines=lines, values=values, count=count) for count in ("train", "test")]


@check("load_records", weight=2, run=from_a_file)
def load_random(rng):
    """Columns and words in any order, and words that two columns share"""
    cases = [(["shirt", "size", "sky"], "test"), (["day", "sky"], "count")]
    return [listing(rng, names, [3, 0, *rng.integers(1, 5, 12)], count) for names, count in cases]


@check("load_records", run=from_a_file)
def load_edges(rng):
    """One line, one column, one record, and repeated lines"""
    repeated = listing(rng, ["sky", "size"], [2, 1, 1], "n")
    repeated["lines"] += repeated["lines"][1:3]
    one_line = listing(rng, ["day", "size"], [3], "people")
    return [repeated, one_line, listing(rng, ["sky"], [0, 1, 0], "test")]


CODES = "frame[name].map(values[name].index)"

mistakes(
    "load_records",
    ("alphabetical", CODES, "pd.Categorical(frame[name]).codes", "The words are numbered in alphabetical order. Which order does values give?"),
    ("first_appearance", CODES, "pd.factorize(frame[name])[0]", "The words are numbered as they first appear in the file. Which order does values give?"),
    ("file_order", "in values]", "in frame if name in values]", "The columns come in the file's order. They should follow values."),
    ("ignores_counts", "frame[count]", "1", "Every line gives one record. How many does it stand for?"),
    ("counts_as_flags", "frame[count]", "frame[count].clip(0, 1)", "Lines with a count of 0 are rightly dropped, but the others appear only once."),
    ("always_train", "frame[count]", "frame['train']", "The counts always come from the column train, whatever count names."),
    ("flattened", ", axis=0", "", "The result is flat. Without an axis, np.repeat repeats single numbers, not rows."),
)  # fmt: skip
