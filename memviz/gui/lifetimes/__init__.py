"""Notes in the window: their time, their conversations, and keeping them."""
