"""Acting as a channel's owner: logins, writing tags, taking them back, and official captions."""
