"""Join a term's grading folders into one total for each student."""

from autograder.gradebook.term.outdated import outdated_notices
from autograder.gradebook.term.output import write_term
from autograder.gradebook.term.totals import TermAssignment, TermGrades, term_grades

__all__ = ["TermAssignment", "TermGrades", "outdated_notices", "term_grades", "write_term"]
