"""What the review page and the approve and reject commands read and decide."""
