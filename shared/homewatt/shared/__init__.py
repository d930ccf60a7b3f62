"""What two or more services need: contracts, ports, adapters and the skill runtime."""

from functools import cache


@cache
def version() -> str:
    from importlib import metadata  # slow to import, and rarely needed

    return metadata.version("homewatt")
