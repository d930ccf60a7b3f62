"""Running a service: finding its skills, answering requests, hearing events, staged jobs."""
