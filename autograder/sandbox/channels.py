from autograder.run.channels import Channel as Channel
