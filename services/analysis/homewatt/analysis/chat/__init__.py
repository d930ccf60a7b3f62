"""Running each kind of request that chat makes of analysis. None of it sees the words."""
