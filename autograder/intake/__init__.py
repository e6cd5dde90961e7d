"""From a download or a folder to each student's files and the code in them."""
