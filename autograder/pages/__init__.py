"""What people read: feedback, results.json, the class report, marking and similarity pages."""
