"""From results to grades: roster, policy, staff marks, the grading folder and exports."""
