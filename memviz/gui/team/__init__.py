"""Team sync in the window: sharing, joining, teammates, remotes and modes."""
