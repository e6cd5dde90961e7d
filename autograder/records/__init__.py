"""The plain records that everything passes around: recorded questions, results and doubts."""
