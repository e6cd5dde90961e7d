"""Groups of submissions that share unusual code. They are evidence to read and change no score."""

from autograder.pages.similarity.comparison import (
    SimilarityReport,
    compare_class,
    similarity_page,
    stored_comparison,
)

__all__ = ["SimilarityReport", "compare_class", "similarity_page", "stored_comparison"]
