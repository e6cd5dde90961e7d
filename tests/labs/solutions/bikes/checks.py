"""Written as docs/answers.md advises: ordered=False wherever the prose asks for no order."""

from autograder import check

for name in "summary usage late_rate correlations".split():

    @check(name, ordered=False)
    def any_order():
        """The table"""


for name in "monthly smooth shares filled projected clusters pipe search cv_scores likelihood variance busiest".split():

    @check(name)
    def value():
        """The value"""


for name in "durations boxes weekly panels heat mix boundary scree".split():

    @check("plot_" + name)
    def many_trips(rng, reference):
        """Many trips"""
        return dict(table=reference.trips.sample(400, random_state=rng).sort_index())


@check("plot_confusion")
def three_classes(rng):
    """Three classes"""
    truth = rng.choice(3, 90, p=[0.5, 0.3, 0.2])
    return dict(truth=truth, predicted=(truth + (rng.random(90) < 0.3)) % 3)


@check("plot_roc")
def noisy_scores(rng):
    """Noisy scores"""
    truth = rng.integers(0, 2, 80)
    return dict(truth=truth, scores=(truth + 2 * rng.random(80)) / 3)
