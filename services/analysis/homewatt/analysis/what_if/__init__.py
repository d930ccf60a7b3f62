"""Changes to a home, priced by billing its own year again, and the advice that follows."""
