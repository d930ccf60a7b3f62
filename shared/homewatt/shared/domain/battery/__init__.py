"""The battery's controller, which autopilot runs live and analysis replays on past days."""
