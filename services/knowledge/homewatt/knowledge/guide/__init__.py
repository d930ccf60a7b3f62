"""What Homewatt knows with no documents: topics, tips and incentives."""
