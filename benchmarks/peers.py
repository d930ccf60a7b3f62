"""Peers are installed in environments of their own, so that their dependencies stay theirs."""

import re
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path


def peer_python(*requirements: str) -> Path:
    """An interpreter that has these packages. The first call installs them."""
    name = re.sub(r"[^\w.]+", "-", "-".join(requirements))
    folder = user_cache_path("homewatt-dev") / "peers" / name
    python = folder / "bin" / "python"
    if not (folder / "ready").exists():
        print(f"Installing {' '.join(requirements)} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "uv"], check=True)
        install = ["-m", "uv", "pip", "install", "-q", "--python", str(python), *requirements]
        subprocess.run([python, *install], check=True)
        (folder / "ready").touch()
    return python
